"""The workbook `formatted` as xlsb, written from [MS-XLSB] since no free program writes its formatting."""

import struct

from sheets.workbooks import build, edit, formatted, record

WHITE, NAVY, RED, BLACK = (
    b"\x05\0\0\0" + bytes.fromhex(rgb) + b"\xff" for rgb in ("ffffff", "000080", "ff0000", "000000")
)
FONTS = {
    "plain": {},
    "raised": {"script": 1},
    "symbol": {"name": "Symbol"},
    "tick": {"name": "Wingdings"},
    "cross": {"name": "Wingdings 2"},
    "struck": {"switches": 8},
    "white": {"colour": WHITE},
    "navy": {"colour": NAVY},
}
CODES = ["#,##0;[Red]#,##0", "0;[White]-0", '"EUR "#,##0']
# Each style's number format, font and fill.
STYLES = {name: (0, index, 0) for index, name in enumerate(FONTS)}
STYLES |= {"heading": (0, 6, 2), "navy": (0, 7, 2), "loss": (164, 0, 0), "pale": (165, 0, 0), "euros": (166, 0, 0)}
CELLS = [
    [[("Net debt 1,771,600", "plain"), ("1", "raised")], (2, "raised"), (1500, "raised")],
    [[("Leverage ", "plain"), ("£", "symbol"), (" 3.5", "plain")], ("ü", "tick"), ("O", "cross")],
    [
        [("Fee is ", "plain"), ("not ", "struck"), ("due", "plain"), (" unless waived", "white")],
        ("Lost contract", "struck"),
        (800, "struck"),
    ],
    [("Heading", "heading"), ("Side letter", "white"), (950, "navy")],
    [("Result", "plain"), (-1475950, "loss"), (-70, "pale")],
    [("Price", "plain"), (5200, "euros"), (6100, "euros")],
    [("Leeds", "plain"), (10, "white"), ("open", "plain")],
    [("Leeds", "plain"), (200, "white"), ("closed", "plain")],
    [("York", "plain"), (30, "white"), ("open", "plain")],
    [("Terms", "plain"), None, ("Inputs", "plain")],
]
NO_STRING, EQUALS = b"\xff" * 4, b"\x0b"


def wide(text, length="I"):
    return struct.pack(f"<{length}", len(text)) + text.encode("utf-16-le")


def formula(tokens):
    return struct.pack("<I", len(tokens)) + tokens + bytes(4)


def literal(text):
    return b"\x17" + wide(text, "H")


def offset(rows, column, relative=0xC000):
    return struct.pack("<BIH", 0x4C, rows % 2**20, column % 2**14 | relative)


def font(name="Calibri", script=0, switches=0, colour=BLACK):
    return record(43, "4H4x8sx", 220, switches, 400, script, colour, texts=[name])


def restyle(kind, value):
    return record(507, "I3H", 0, 1, kind, len(value) + 4, tail=value)


def cell(column, content):
    if isinstance(content, list):
        starts = [len("".join(text for text, _ in content[:index])) for index in range(len(content))]
        runs = b"".join(
            struct.pack("<HH", start, STYLES[name][1]) for start, (_, name) in zip(starts, content, strict=True)
        )
        text = "".join(text for text, _ in content)
        return record(62, "IIB", column, 0, 1, texts=[text], tail=struct.pack("<I", len(content)) + runs)
    if content is None:
        link = literal("https://files.example/lease") + literal("Lease") + b"\x42\x02\x67\x01"
        return record(8, "II", column, 0, texts=["Lease"], tail=bytes(2) + formula(link))
    value, style = content[0], list(STYLES).index(content[1])
    return (
        record(6, "II", column, style, texts=[value])
        if isinstance(value, str)
        else record(5, "IId", column, style, value)
    )


def sheet(rows, *others):
    cells = (
        record(0, "IIHBBxI", number, 0, 300, 0, 0, 0) + b"".join(cell(*each) for each in enumerate(row))
        for number, row in enumerate(rows)
    )
    return [record(129), record(145), *cells, record(146), *others, record(130)]


def rule(number, area, tokens, operator=0):
    head = (1, 0) if operator else (2, 1), (number, number + 1, operator, 0, len(formula(tokens)), 0, 0)
    body = record(463, "5I8xH3I", *head[0], *head[1], tail=NO_STRING + formula(tokens))
    return record(461, "7I", 1, 0, 1, *area) + body + record(464) + record(462)


def formatted_xlsb():
    codes = (wide(f'"{currency} "#,##0', "H") for currency in ("USD", "GBP"))
    styles = [
        *(record(278), record(615), *(record(44, "H", key, texts=[code]) for key, code in enumerate(CODES, 164))),
        *(record(616), record(611), *(font(**each) for each in FONTS.values()), record(612), record(603)),
        *(record(45, "I8s8s48x", pattern, NAVY, WHITE) for pattern in (0, 17, 1)),
        *(
            record(604),
            record(613),
            record(46, "51x"),
            record(614),
            record(626),
            record(47, "H14x", 0xFFFF),
            record(627),
            record(617),
            *(record(47, "4H8x", 0, *each) for each in STYLES.values()),
            record(618),
            record(619),
            record(48, "IH2B", 0, 1, 0, 255, texts=["Normal"]),
            record(620),
        ),
        *(record(505), *(restyle(0x26, code) for code in codes), restyle(5, WHITE), restyle(2, RED)),
        *(restyle(0x1D, b"\1\0"), record(506), record(279)),
    ]
    is_long_price = (
        offset(5, 0, 0) + literal("Price") + EQUALS + offset(0, -2) + b"\x41\x20\0\x1e\x09\0\x0d\x42\x02\x24\0"
    )
    others = [
        rule(0, (5, 5, 1, 1), b"\x43\1\0\0\0" + literal("usd") + EQUALS),
        rule(1, (5, 5, 2, 2), is_long_price),
        rule(2, (6, 8, 0, 0), offset(0, 0) + offset(-1, 0) + EQUALS),
        rule(3, (6, 8, 1, 1), b"\x1e\x64\0", operator=6),
        rule(4, (6, 8, 2, 2), offset(0, 2, 0x8000) + literal("closed") + EQUALS),
        record(494, "4I", 9, 9, 0, 0, texts=["rId1", "", "", ""]),
        record(494, "4I", 9, 9, 2, 2, texts=["", "Inputs!A1", "", ""]),
    ]
    names = {"Currency": struct.pack("<BHIH", 0x3A, 0, 0, 1), "Walk_away_price": struct.pack("<Bd", 0x1F, 41e6)}
    workbook = [
        *(record(131), record(143), record(156, "II", 0, 1, texts=["rId1", "Debtors"])),
        *(record(156, "II", 0, 2, texts=["rId2", "Inputs"]), record(144)),
        *(record(353), record(357), record(362, "4I", 1, 0, 1, 1), record(354)),
        *(
            record(39, "IBi", 0, 0, -1, texts=[name], tail=formula(tokens) + NO_STRING)
            for name, tokens in names.items()
        ),
        record(132),
    ]
    parts = {
        "xl/workbook.xml": workbook,
        "xl/styles.xml": styles,
        "xl/sharedStrings.xml": [],
        "xl/worksheets/sheet1.xml": sheet(CELLS, *others),
        "xl/worksheets/sheet2.xml": sheet([[("Currency", "plain"), ("USD", "plain")]]),
    }
    return edit(build(formatted), {name: b"".join(records) for name, records in parts.items()})
