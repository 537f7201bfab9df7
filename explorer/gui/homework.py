"""The job that writes a class's homework. It loads none of the window's views, so the command starts quickly."""

from dataclasses import replace
from pathlib import Path

from explorer import budget
from explorer.export.sheet_page import sheet_page
from explorer.formats import json_model
from explorer.gui.start import application
from explorer.runtime import paths
from explorer.teaching.homework import sheets
from explorer.teaching.homework.folder import ALL_KEYS, ALL_SHEETS, Exercise, plan_for, prepare
from explorer.teaching.homework.plan import Plan
from explorer.teaching.homework.variants import variants


def write_homework(plan: Plan, folder: Path) -> tuple[int | None, list[Exercise]]:
    """Returns the seed that was used, and the exercises that were asked for."""
    outer, whole = budget.current().listener, plan_for(folder, plan)

    def listener(_: str, done: float | None) -> None:
        """One name throughout: the compiling and scoring of each variant pass too quickly to read."""
        if outer:
            outer("Writing the homework", done)

    with budget.within(replace(budget.current(), listener=listener)):
        return whole.seed, _write_homework(whole, folder)[: plan.count]


def _write_homework(plan: Plan, folder: Path) -> list[Exercise]:
    application(offscreen=True)

    from explorer.gui.figures import pdf

    with budget.part(0, 0.2):
        drawn = list(variants(plan))
    exercises, all_sheets = prepare(folder, plan, drawn), []
    known: pdf.KnownTexts = {}
    for done, (variant, exercise) in enumerate(zip(drawn, exercises, strict=True)):
        with budget.part(0.2 + 0.7 * done / len(drawn), 0.2 + 0.7 * (done + 1) / len(drawn)):
            budget.tick("Writing the homework", 0)
            all_sheets.append(pdf.typeset(sheets.sheet(plan, variant), known))
            paths.write_text(exercise.model, json_model.to_text(variant.model))
            if not exercise.sheet.exists():
                paths.write_bytes(exercise.sheet, pdf.pdf_of(all_sheets[-1:], paper=plan.paper))
            if not exercise.key.exists():
                key = pdf.typeset(sheets.key(plan, variant), known)
                paths.write_bytes(exercise.key, pdf.pdf_of([key], paper=plan.paper))
            if not exercise.page.exists():
                fields = sheets.sheet(plan, variant, on_paper=False)
                paths.write_text(exercise.page, sheet_page(fields, plan.title, variant.number))
    with budget.part(0.9, 1):
        paths.write_bytes(folder / ALL_SHEETS, pdf.pdf_of(all_sheets, plan.title, plan.paper))
        all_keys = pdf.typeset(sheets.combined_key(plan, drawn), known)
        paths.write_bytes(folder / ALL_KEYS, pdf.pdf_of([all_keys], paper=plan.paper))
    return exercises
