import pytest
import rooms


@pytest.fixture(scope="session")
def room(tmp_path_factory):
    folder = tmp_path_factory.mktemp("memos")
    files = {
        "Contracts/2.1 Acme supply.pdf": rooms.pdf(
            "MASTER SERVICES AGREEMENT\n\n1.1 The Supplier shall deliver the goods.\n"
            "1.2 The Customer shall pay in euros.",
            "2.1 Either party may end it on 30 days’ notice.\n2.2 The “Fees” are fixed for a year.",
        ),
        "Property/lease.txt": "Warehouse Lease\n\n1. The Tenant shall keep the roof in repair.\n\n"
        "2. The Tenant shall not:\n\n(a) sublet the premises; or\n\n(b) keep animals.\n\n"
        "3. This lease is governed by the laws of Utopia, whose courts alone decide any dispute that may arise.\n\n"
        "4. Notices are given in writing, by hand or by post, at the addresses that the parties have named.\n\n"
        "Schedule 1\n\n1. The rent rises each year.\n",
        "DE/Mietvertrag.txt": "Mietvertrag\n\n§ 1 Miete\n\n(1) Die Miete ist monatlich zu zahlen.\n\n"
        "(2) Die Kaution beträgt drei Mieten.\n\n§ 2 Dauer\n\nDer Vertrag läuft zehn Jahre.\n",
    }
    with rooms.ingest(rooms.make_room(folder / "room", files), folder / "out", ocr="never") as ingested:
        yield ingested
