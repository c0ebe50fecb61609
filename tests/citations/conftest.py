import io

import docx
import openpyxl
import pytest
import rooms


def workbook():
    book, data = openpyxl.Workbook(), io.BytesIO()
    book.active.title = "Customers"
    for number in range(1, 2_001):
        book.active.append([f"Customer {number}", f"Region {number % 7}", number * 10])
    book.active.row_dimensions[3].hidden = True
    book.save(data)
    return data.getvalue()


def memo():
    made, data = docx.Document(), io.BytesIO()
    made.add_paragraph("Either party may give notice of termination for any reason at all.")
    made.add_comment(made.paragraphs[0].runs, "Push back on this.", author="Counsel")
    made.save(data)
    return data.getvalue()


@pytest.fixture(scope="session")
def room(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cited")
    lease = "The Tenant keeps control of any change to the premises."
    files = {
        "Contracts/msa.pdf": rooms.pdf(
            "12.3 Assignment. Upon a change of\ncontrol the Supplier shall pay $1,250,000 and",
            "observe the non-compete with AT&T.",
            rooms.Scan("Side letter"),
        ),
        "Contracts/memo.docx": memo(),
        "Contracts [old]/lease.txt": lease,
        "Contracts [old]/lease copy.txt": lease,
        "Foreign/pack.zip": rooms.archive(
            {
                "Müller.txt": "Der Mietvertrag der Société Générale in der Großen Straße kostet 3 400 000 Euro.",
                "china.txt": "本合同自签署之日起生效。",
            }
        ),
        "Finance/customers.xlsx": workbook(),
        "Finance/empty.pdf": b"",
    }
    with rooms.ingest(rooms.make_room(folder / "room", files), folder / "out", ocr="never") as ingested:
        yield ingested
