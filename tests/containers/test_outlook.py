import random
import struct

import pytest
from containers.packing import Narrow, contents, counted, listed, msg_file, msg_storage, packed_rtf, read, request_for
from rooms import codes, extract, pdf

from dd_agents.errors import ReadError
from dd_agents.extraction.formats.mail.mapi import Tag
from dd_agents.extraction.packages.ole_storage import open_storage
from dd_agents.extraction.packages.ole_writer import write_storage

PDF = pdf("Exclusive rights run until 2028.")
MARCH_2026 = (1772442000 + 11644473600) * 10**7


def text_of(folder, values, **children):
    return read(folder, msg_file(values, **children)).pages[0].text


def test_headers_give_people_and_not_exchange_addresses(tmp_path):
    values = {
        Tag.AUTHOR_NAME: "Legal",
        Tag.AUTHOR_ADDRESS: "/O=SELLER/CN=LEGAL",
        Tag.AUTHOR_SMTP_ADDRESS: "legal@seller.example",
        Tag.SENDER_NAME: "Front desk",
        Tag.SUBJECT: "Notice",
        Tag.SUBMITTED: MARCH_2026,
        Tag.PLAIN_BODY: "Text",
    }
    people = [
        {Tag.NAME: name, Tag.SMTP_ADDRESS: f"{n}@buyer.example", Tag.RECIPIENT_TYPE: n}
        for n, name in ((1, "Deal"), (3, "Tax"))
    ]
    assert text_of(tmp_path, values, recipients=people).split("\n\n") == [
        "From: Legal <legal@seller.example>",
        "Sender: Front desk",
        "To: Deal <1@buyer.example>",
        "Bcc: Tax <3@buyer.example>",
        "Date: Mon, 02 Mar 2026 09:00:00 +0000",
        "Subject: Notice",
        "Text",
    ]


@pytest.mark.parametrize("declared", [{Tag.CODE_PAGE: 1251}, {Tag.LOCALE: 1049}])
def test_text_from_before_unicode(tmp_path, declared):
    assert text_of(tmp_path, {Tag.SUBJECT: Narrow("Да".encode("cp1251")), **declared}) == "Subject: Да"


def test_a_body_that_is_only_rich_text(tmp_path):
    rtf = rb"{\rtf1\ansi\ansicpg1252 Die Geb\'fchr ist {\b nicht} f\'e4llig.\par}"
    assert text_of(tmp_path, {Tag.RTF_BODY: packed_rtf(rtf)}) == "Die Gebühr ist nicht fällig."


def test_html_wrapped_in_rich_text_keeps_its_table(tmp_path):
    rtf = (
        rb"{\rtf1\ansi\ansicpg1252\fromhtml1{\fonttbl{\f0 Arial;}{\f1\fcharset128 Gothic;}}"
        rb"{\*\htmltag64 <table><tr><td>}\htmlrtf {\b ignored \htmlrtf0 Fee \{net\}\htmlrtf }\htmlrtf0 "
        rb"{\*\htmltag64 <td>}\u8364?500{\*\htmltag84 &nbsp;}\htmlrtf \'a0\htmlrtf0 {\*\mhtmltag84 <b>ignored}"
        rb"{\*\htmltag64 <td>}{\f1 \'8c\'5f\'96\'f1}\u-10179?\u-9139?{\*\htmltag72 </table>}}"
    )
    page = read(tmp_path, msg_file({Tag.RTF_BODY: packed_rtf(rtf), Tag.PLAIN_BODY: "Fee {net} €500 契約"})).pages[0]
    assert page.tables[0].rows == [["Fee {net}", "€500", "契約👍"]]
    assert len(page.blocks) == 1


def test_damaged_rich_text_is_a_gap_beside_the_plain_text(tmp_path):
    reading = read(tmp_path, msg_file({Tag.RTF_BODY: packed_rtf(rb"{\rtf1 Text}")[:-3], Tag.PLAIN_BODY: "Text"}))
    assert (reading.pages[0].text, codes(reading)) == ("Text", ["unread_content"])


def test_attached_messages_nest(tmp_path):
    values = {Tag.SUBJECT: "Original", Tag.PLAIN_BODY: "We claim damages.", Tag.SUBMITTED: MARCH_2026}
    inner = msg_storage(values, 24, attachments=[{Tag.FILE_NAME: "claim.pdf", Tag.DATA: PDF}])
    data = msg_file({Tag.SUBJECT: "FW"}, attachments=[{Tag.ATTACH_METHOD: 5, Tag.NAME: "Original", Tag.DATA: inner}])
    document = extract(request_for(tmp_path, data).path)
    (message,) = document.members
    assert (document.status, message.metadata.created) == ("complete", "2026-03-02T09:00:00+00:00")
    assert message.text.endswith("We claim damages.")
    assert message.members[0].path.endswith("!/Original.msg!/claim.pdf")
    assert message.members[0].text == "Exclusive rights run until 2028."


def test_a_cloud_attachment_is_a_gap_and_an_object_is_unwrapped(tmp_path):
    attachments = [
        {Tag.ATTACH_METHOD: 7, Tag.FILE_NAME: "model.xlsx"},
        {Tag.ATTACH_METHOD: 6, Tag.NAME: "Acrobat Document", Tag.DATA: {"CONTENTS": PDF}},
    ]
    found = contents(tmp_path, msg_file({}, attachments=attachments))
    assert found == {"model.xlsx": "unread_content", "Acrobat Document.pdf": PDF}


def test_signed_and_encrypted_messages(tmp_path):
    clear = b"Content-Type: multipart/signed; boundary=b\r\n\r\n--b\r\n\r\nWe accept.\r\n--b--"
    values = {Tag.CLASS: "IPM.Note.SMIME.MultipartSigned"}
    assert text_of(tmp_path, values, attachments=[{Tag.DATA: clear}]) == "We accept."
    encrypted = msg_file({Tag.CLASS: "IPM.Note.SMIME"}, attachments=[{Tag.DATA: b"\x30\x80\x06\x09"}])
    assert codes(read(tmp_path, encrypted)) == ["rights_managed"]


def test_a_meeting_keeps_its_time_and_place(tmp_path):
    text = text_of(tmp_path, {Tag.CLASS: "IPM.Appointment", Tag.START: MARCH_2026, 0x8003: "Board room"})
    assert text == "Start: Mon, 02 Mar 2026 09:00:00 +0000\n\nOther fields: Board room"


def test_a_cut_message_never_passes_for_whole(tmp_path):
    data = msg_file({Tag.PLAIN_BODY: "Text"}, attachments=[{Tag.FILE_NAME: "a.pdf", Tag.DATA: PDF * 5}])
    for length in range(512, len(data) - 511, 512):
        assert extract(request_for(tmp_path, data[:length]).path).gaps


def attribute(level, name, value):
    return struct.pack("<BHH", level, name, 6) + counted(value) + struct.pack("<H", sum(value) & 0xFFFF)


def properties(values):
    data = struct.pack("<I", len(values) + 1) + struct.pack("<HH16xIII", 3, 0x8000, 0, 0x8510, 1)
    for tag, value in values.items():
        kind, value = (0x1F, value.encode("utf-16-le")) if isinstance(value, str) else (0x102, value)
        data += struct.pack("<HHI", kind, tag, 1) + counted(value) + bytes(-len(value) % 4)
    return data


WINMAIL = b"".join(
    [
        b"\x78\x9f\x3e\x22\1\0",
        attribute(1, 0x9003, properties({Tag.HTML_BODY: b"<p>We accept.</p>"})),
        attribute(2, 0x9002, bytes(14)),
        attribute(2, 0x8010, b"KUNDIG~1.PDF\0"),
        attribute(2, 0x800F, PDF),
        attribute(2, 0x9005, properties({Tag.FILE_NAME: "Kündigung.pdf"})),
    ]
)


def test_winmail_gives_its_body_and_attachments(tmp_path):
    reading = read(tmp_path, WINMAIL)
    assert (reading.pages[0].blocks[-1].text, reading.gaps) == ("We accept.", [])
    assert listed(reading.members) == {"Kündigung.pdf": PDF}
    assert codes(read(tmp_path, WINMAIL[:-200])) == ["truncated"]


def test_random_damage_to_outlook_files_raises_only_our_error(tmp_path):
    generator = random.Random(11)
    message = msg_file({Tag.SUBJECT: Narrow(b"Hi"), Tag.SUBMITTED: MARCH_2026}, attachments=[{Tag.DATA: b"x"}])
    outcomes = set()
    for data in (message, WINMAIL.replace(PDF, PDF[:9])) * 150:
        damaged = bytearray(data)
        damaged[generator.randrange(8, len(data))] = generator.randrange(256)
        if request_for(tmp_path, damaged).format in ("msg", "tnef"):
            try:
                outcomes.add(bool(read(tmp_path, damaged).gaps))
            except ReadError:
                outcomes.add(True)
    assert outcomes == {True, False}


@pytest.mark.parametrize("largest", [0, 63, 4095, 4096, 70_000, 16_000_000])
def test_a_written_compound_file_reads_back(largest):
    generator = random.Random(largest)
    folder = {f"stream {number}": generator.randbytes(generator.randrange(5000)) for number in range(20)}
    tree = {"Large": generator.randbytes(largest), "Folder": folder | {"Empty": {}}}
    with open_storage(write_storage(tree)) as root:
        assert (root.tree(), root.is_damaged) == (tree, False)
