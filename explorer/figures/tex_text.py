"""Plain text as LaTeX that prints it, with no package and in LaTeX's default fonts."""

import unicodedata

_MATH = {
    "∧": r"\land", "∨": r"\lor", "¬": r"\lnot", "⊤": r"\top", "⊥": r"\bot", "⊕": r"\oplus", "→": r"\to",
    "←": r"\gets", "↔": r"\leftrightarrow", "⇒": r"\Rightarrow", "≡": r"\equiv", "≤": r"\le", "≥": r"\ge",
    "≠": r"\ne", "≈": r"\approx", "×": r"\times", "·": r"\cdot", "−": "-", "±": r"\pm", "⌈": r"\lceil",
    "⌉": r"\rceil", "⌊": r"\lfloor", "⌋": r"\rfloor", "∅": r"\emptyset", "∪": r"\cup", "∩": r"\cap", "∈": r"\in",
    "∉": r"\notin", "⊆": r"\subseteq", "∖": r"\setminus", "∞": r"\infty", "✓": r"\surd", "▸": r"\triangleright",
    "∗": r"\ast", "°": r"{}^\circ", "′": "'", "µ": r"\mu", "∑": r"\Sigma", "•": r"\bullet",
    "↑": r"\uparrow", "↓": r"\downarrow", "↕": r"\updownarrow", "⁻": "{}^-",
    "<": "<", ">": ">", "|": "|", "{": r"\{", "}": r"\}", "\\": r"\backslash", "$": r"\$",
}  # fmt: skip
_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon phi chi psi "
    "omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
)
_MATH |= {
    letter: f"\\{name}" for letter, name in zip("αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΥΦΨΩ", _GREEK.split(), strict=True)
}
_MATH |= {small: f"{{}}_{plain}" for small, plain in zip("₀₁₂₃₄₅₆₇₈₉ₖᵢ", "0123456789ki", strict=True)}
_MATH |= {small: f"{{}}^{plain}" for small, plain in zip("⁰¹²³⁴⁵⁶⁷⁸⁹ⁿ", "0123456789n", strict=True)}

_TEXT = {
    "&": r"\&", "%": r"\%", "#": r"\#", "[": "{[}", "]": "{]}", "*": "{*}", "-": "{-}", "'": "{'}", "\u00a0": "~",
    "…": r"\dots{}", "–": "{--}", "—": "{---}", "‘": "{`}", "’": "{'}", "“": "{``}", "”": "{''}",
    "ß": r"\ss{}", "æ": r"\ae{}", "Æ": r"\AE{}", "œ": r"\oe{}", "Œ": r"\OE{}", "ø": r"\o{}", "Ø": r"\O{}",
    "ł": r"\l{}", "Ł": r"\L{}", "ı": r"\i{}", "£": r"{\usefont{OT1}{cmr}{m}{it}\char36}",
}  # fmt: skip
# Of the default fonts, only the typewriter has these.
_TEXT |= {character: rf"{{\normalfont\ttfamily\char{ord(character)}}}" for character in '_^~"`'}
_ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327", "`'^~=u.\"rHvc", strict=True)
)


def tex_text(text: str) -> str:
    return "".join(map(_character, unicodedata.normalize("NFC", text)))


def _character(character: str) -> str:
    if character in _TEXT:
        return _TEXT[character]
    if character in _MATH:
        return f"\\({_MATH[character]}\\)"
    if not character.isprintable():
        return " "
    if character.isascii():
        return character
    letter, *accents = list(unicodedata.normalize("NFD", character))
    if letter.isascii() and letter.isalpha() and len(accents) == 1 and accents[0] in _ACCENTS:
        return f"\\{_ACCENTS[accents[0]]}{{{letter}}}"
    # pdflatex has no glyph for it, and prints its code point. XeLaTeX and LuaLaTeX get the character.
    return rf"\ifdefined\Umathchar {character}\else{{\tiny {ord(character):04X}}}\fi{{}}"
