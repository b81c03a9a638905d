"""Names that come from outside, made safe to show. Only the JSON has them as they were given."""

import re

# What a spreadsheet reads as a formula, a number or a date, and the quote that prevents that.
NOT_TEXT = re.compile(r"\s*[-=+@']|[\s.(]*\d[-\d\s.,:/%eE+)]*$")


def printable(text: str) -> str:
    """Escapes line breaks, a terminal's controls, and bytes that are not UTF-8."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def for_spreadsheet(text: str) -> str:
    text = printable(text)
    return f"'{text}" if NOT_TEXT.match(text) else text
