"""Training, as a job for the window."""

from explorer.model.entities import EntityTable
from explorer.runtime import jobs
from explorer.tables.table import Table
from explorer.training import trainer
from explorer.training.plan import Plan
from explorer.training.trainer import Settings, Trained


def train(table: Table, plan: Plan, settings: Settings) -> tuple[Trained, EntityTable]:
    """With the table as the new model's entities. Until it is done, the job's value is the losses so far."""
    losses: list[float] = []

    def on_epoch(_: int, loss: float) -> None:
        losses.append(loss)
        jobs.share(tuple(losses))

    trained = trainer.train(table, plan, settings, on_epoch)
    return trained, table.entities(trained.model)
