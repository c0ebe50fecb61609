import base64
import binascii
import io
from datetime import UTC, datetime
from email.message import EmailMessage

import pytest
from containers.packing import contents, listed, read, request_for
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.hazmat.primitives.serialization import pkcs7
from PIL import Image
from rooms import codes, extract, pdf

from dd_agents.errors import ReadError

HEADERS = b"From: legal@seller.example\r\nTo: deal@buyer.example\r\nSubject: Notice\r\n"
PDF = pdf("Exclusive rights run until 2028.")


def png(colour="navy"):
    buffer = io.BytesIO()
    Image.new("RGB", (120, 60), colour).save(buffer, "PNG")
    return buffer.getvalue()


def mail(plain="See the attachment.", html=None):
    message = EmailMessage()
    message["From"], message["To"], message["Subject"] = "legal@seller.example", "deal@buyer.example", "Notice"
    message.set_content(plain)
    if html:
        message.add_alternative(html, subtype="html")
    return message


def body(reading):
    return [block.text for block in reading.pages[0].blocks if not block.text.startswith(f"{block.place}: ")]


def test_headers_are_text_and_metadata(tmp_path):
    data = (
        b"Received: by relay\r\nFrom: =?utf-8?q?Rechtsb=C3=BCro?= <legal@seller.example>\r\nTo: a@buyer.example,\r\n"
        b" b@buyer.example\r\nBcc: c@buyer.example\r\nDate: Mon, 2 Mar 2026 09:00:00 +0100\r\n"
        b"Subject: =?utf-8?B?S8M=?=\r\n =?utf-8?B?vG5kaWd1bmc?= f\xfcr M\xe4rz\r\n\r\nText"
    )
    reading = read(tmp_path, data)
    assert reading.pages[0].text.split("\n\n") == [
        "From: Rechtsbüro <legal@seller.example>",
        "To: a@buyer.example, b@buyer.example",
        "Bcc: c@buyer.example",
        "Date: Mon, 2 Mar 2026 09:00:00 +0100",
        "Subject: Kündigung für März",
        "Text",
    ]
    assert (reading.metadata.title, reading.metadata.created) == ("Kündigung für März", "2026-03-02T09:00:00+01:00")


@pytest.mark.parametrize(
    ("charset", "encoding"),
    [("utf-8", "utf-8"), ("iso-8859-1", "cp1252"), ("us-ascii", "utf-8"), ("utf-8", "cp1252"), ("nonsense", "utf-8")],
)
def test_a_wrongly_declared_charset(tmp_path, charset, encoding):
    text = "Die Gebühr beträgt 500 €."
    data = HEADERS + f"Content-Type: text/plain; charset={charset}\r\n\r\n{text}".encode(encoding)
    assert body(read(tmp_path, data)) == [text]


@pytest.mark.parametrize(
    "save",
    [
        lambda data: b"\xef\xbb\xbf" + data,
        lambda data: b"\r\n" + data,
        lambda data: data.replace(b"\n", b"\r"),
        lambda data: data.replace(b"\n", b"\r\r\n"),
        lambda data: b"Received: by a relay\nthat did not indent\nX-Spam: no\nReceived: twice\n" + data,
        lambda data: data.decode().encode("utf-16"),
        lambda data: b"From x Mon Mar  2 09:00:00 2026\n" + data,
        lambda data: b"%d  \n" % len(data) + data + b'<?xml version="1.0"?> <plist/>',
    ],
)
def test_a_mail_reads_the_same_however_it_was_saved(tmp_path, save):
    assert read(tmp_path, save(bytes(mail()))).pages == read(tmp_path, bytes(mail())).pages


def test_a_padded_soft_line_break_does_not_cut_an_amount(tmp_path):
    data = HEADERS + b"Content-Transfer-Encoding: quoted-printable\r\n\r\nPay EUR 1,5= \t\r\n00 now."
    assert body(read(tmp_path, data)) == ["Pay EUR 1,500 now."]


def test_struck_words_do_not_come_back_in_a_plain_version_that_differs(tmp_path):
    plain = "We do not\naccept. It is not final.\n\nForget the fee."
    reading = read(tmp_path, bytes(mail(plain, "<p>We do <s>not</s> accept.<p><s>Forget the fee.</s>")))
    live = [" ".join(block.text.split()) for block in reading.pages[0].blocks[3:] if block.layer == "body"]
    assert live == ["We do accept.", "We do accept. It is not final."]


def test_versions_that_say_the_same_are_read_once(tmp_path):
    plain = (
        "We *accept* the offer <https://seller.example/offer> of\nEUR 1,500. [cid:image001.png]\n\n"
        "  1.  First\n  2.  Second\n\nFee\t12\n\n> Do you\n> accept?"
    )
    html = (
        '<p>We <b>accept</b> the <a href="https://seller.example/offer">offer</a> of EUR&nbsp;1,500.</p>'
        "<ol><li>First<li>Second</ol><table><tr><td>Fee<td>12</table><blockquote>Do you accept?</blockquote>"
    )
    reading = read(tmp_path, bytes(mail(plain, html)))
    sentence, link, *rest = body(reading)
    assert (sentence, link) == ("We accept the offer of EUR 1,500.", "https://seller.example/offer")
    assert rest == ["1. First", "2. Second", "Fee\t12", "Do you accept?"]
    assert reading.pages[0].tables[0].rows == [["Fee", "12"]]


@pytest.mark.parametrize(
    ("plain", "html"),
    [
        ("The price is 100", "The price is 1000"),
        ("The price is 100", "The price is 100,000"),
        ("The price is €100", "The price is £100"),
        ("We do not accept.", "We do accept."),
        ("https://seller.example/side-letter", "Nothing else."),
    ],
)
def test_versions_that_differ_are_both_kept(tmp_path, plain, html):
    reading = read(tmp_path, bytes(mail(f"Dear all,\n\n{plain}", f"<p>Dear all,</p><p>{html}</p>")))
    assert body(reading) == ["Dear all,", html, plain]
    assert reading.pages[0].blocks[-1].place == "other version of the body"


def test_words_struck_out_in_the_html_do_not_return_through_the_plain_text(tmp_path):
    reading = read(tmp_path, bytes(mail("You may not assign.", "<p>You may <s>not</s> assign.</p>")))
    assert reading.pages[0].text.endswith("Notice\n\nYou may assign.")
    assert [block.text for block in reading.pages[0].blocks if block.layer == "deleted"] == ["not"]


def test_wrapped_quotations_and_flowed_text_become_whole_sentences(tmp_path):
    quoted = "> The supplier may end this agreement on ninety days of\n> notice after a change of control.\nAgreed."
    sentence = "> The supplier may end this agreement on ninety days of notice after a change of control."
    assert body(read(tmp_path, HEADERS + b"\r\n" + quoted.encode())) == [sentence, "Agreed."]
    flowed = HEADERS + b"Content-Type: text/plain; format=flowed; delsp=yes\r\n\r\nIndemni \r\nfication  \r\nApplies."
    assert body(read(tmp_path, flowed)) == ["Indemnification Applies."]


def test_attachments_are_members_under_their_decoded_names(tmp_path):
    message = mail()
    message.add_attachment(PDF, "application", "pdf", filename="Kündigung für März " * 4 + ".pdf")
    message.add_attachment(b"a;b", "text", "csv", filename="../ledger.csv", disposition="inline")
    message.add_attachment(PDF, "application", "pdf")
    message.add_attachment(png(), "image", "png", filename="scan.png")
    assert contents(tmp_path, bytes(message)) == {
        "Kündigung für März " * 4 + ".pdf": PDF,
        ".._ledger.csv": b"a;b",
        "attachment 3.pdf": PDF,
        "scan.png": png(),
    }


@pytest.mark.parametrize("encode", [False, True])
def test_an_attached_mail_is_a_member_with_its_exact_bytes(tmp_path, encode):
    inner = b"From: a@seller.example\r\nSubject:   Re: side/letter\r\nMessage-ID: <1>\r\n\r\nK\xfcndigung\r\n"
    part = b"Content-Transfer-Encoding: base64\r\n\r\n" + base64.encodebytes(inner) if encode else b"\r\n" + inner
    data = HEADERS + b"Content-Type: multipart/mixed; boundary=b\r\n\r\n--b\r\nContent-Type: message/rfc822\r\n"
    assert contents(tmp_path, data + part + b"\r\n--b--") == {"Re: side_letter.eml": inner}


def test_a_file_encoded_in_the_text_is_a_member(tmp_path):
    lines = b"".join(binascii.b2a_uu(PDF[at : at + 45], backtick=True) for at in range(0, len(PDF), 45))
    reading = read(tmp_path, HEADERS + b"\r\nAttached.\n\nbegin 644 a.pdf\n" + lines + b"`\nend\n")
    assert (body(reading), listed(reading.members)) == (["Attached."], {"a.pdf": PDF})


def with_pictures(first):
    message = mail("Before. After.", '<p>Before.</p><img src="cid:one@x"><p>After.</p><img src="https://x.example/t">')
    message.get_payload()[1].add_related(first, "image", "png", cid="<one@x>", filename="one.png")
    message.add_attachment(png("red"), "image", "png", filename="image001.png")
    return bytes(message)


def test_an_inline_picture_is_read_where_it_stands(tmp_path):
    reading = read(tmp_path, with_pictures(png()))
    texts = [block.text for block in reading.pages[0].blocks]
    assert [(picture.data, texts[picture.position - 1]) for picture in reading.pictures] == [
        (png(), "Before."),
        (png("red"), "After."),
    ]
    assert not reading.members


def test_a_pasted_scan_is_read_and_a_logo_is_no_gap(tmp_path):
    import pypdfium2

    buffer = io.BytesIO()
    pypdfium2.PdfDocument(PDF)[0].render(scale=3).to_pil().save(buffer, "PNG")
    document = extract(request_for(tmp_path, with_pictures(buffer.getvalue())).path)
    assert document.status == "complete"
    assert document.text.endswith("Before.\n\nExclusive rights run until 2028.\n\nAfter.")


def test_a_mail_that_is_cut_off_is_never_complete(tmp_path):
    message = mail()
    message.add_attachment(b"The cap is EUR 500,000. " * 20, "application", "octet-stream", filename="terms.txt")
    for missing in (200, 201, 202, 203):
        reading = read(tmp_path, bytes(message)[:-missing])
        assert codes(reading) == ["truncated"]
        assert listed(reading.members)["terms.txt"].startswith(b"The cap is EUR 500,000.")


@pytest.fixture(scope="module")
def signer():
    key, name = rsa.generate_private_key(65537, 1024), x509.Name.from_rfc4514_string("CN=seller.example")
    start, end = datetime(2026, 1, 1, tzinfo=UTC), datetime(2036, 1, 1, tzinfo=UTC)
    return x509.CertificateBuilder(name, name, key.public_key(), 1, start, end).sign(key, hashes.SHA256()), key


def signed(content, signer, encoding=serialization.Encoding.DER, *options):
    builder = pkcs7.PKCS7SignatureBuilder().set_data(content).add_signer(*signer, hashes.SHA256())
    return builder.sign(encoding, [pkcs7.PKCS7Options.Binary, *options])


def smime(der):
    part = b"Content-Type: application/pkcs7-mime; name=smime.p7m\r\nContent-Transfer-Encoding: base64\r\n\r\n"
    return HEADERS + part + base64.encodebytes(der)


def test_signed_mail_is_read_and_its_signature_is_no_gap(tmp_path, signer):
    content = b"Content-Type: text/plain\r\n\r\nWe accept."
    clear = HEADERS + signed(content, signer, serialization.Encoding.SMIME, pkcs7.PKCS7Options.DetachedSignature)
    for data in (clear, smime(signed(content, signer))):
        reading = read(tmp_path, data)
        assert (body(reading), reading.gaps, reading.members) == (["We accept."], [], [])


def test_a_document_in_a_signed_wrapper_is_a_member(tmp_path, signer):
    assert contents(tmp_path, signed(PDF, signer)) == {"": PDF}
    kind = b"\x06\x09\x2a\x86\x48\x86\xf7\x0d\x01\x07"
    streamed = b"\x30\x80" + kind + b"\x02\xa0\x80\x30\x80\x02\x01\x01\x31\x80\x30\x00\0\0\x30\x80" + kind
    chunks, no_signers = b"\x04\x02ab\x04\x01c", bytes(4) + b"\x31\x00" + bytes(6)
    for content in (b"\x24\x80" + chunks + bytes(2), b"\x24\x07" + chunks):
        assert contents(tmp_path, streamed + b"\x01\xa0\x80" + content + no_signers) == {"": b"abc"}
    assert contents(tmp_path, signed(PDF, signer)[:-300]) == {"": PDF}
    assert list(contents(tmp_path, signed(PDF, signer)[:500]).values()) == ["truncated"]


def test_a_detached_signature_holds_no_document(tmp_path, signer):
    with pytest.raises(ReadError, match="no document in it"):
        read(tmp_path, signed(PDF, signer, serialization.Encoding.DER, pkcs7.PKCS7Options.DetachedSignature))


def test_encrypted_mail_keeps_its_headers_and_is_a_gap(tmp_path, signer):
    envelope = pkcs7.PKCS7EnvelopeBuilder().set_data(b"Secret").add_recipient(signer[0])
    armoured = HEADERS + b"\r\n-----BEGIN PGP MESSAGE-----\n\nhIwDY32\n-----END PGP MESSAGE-----"
    for data in (smime(envelope.encrypt(serialization.Encoding.DER, [])), armoured):
        reading = read(tmp_path, data)
        assert (codes(reading), reading.metadata.title) == (["rights_managed"], "Notice")


def test_a_mailbox_has_a_member_for_each_mail(tmp_path):
    separator = b"From legal@seller.example Mon Mar  2 09:00:00 2026\n"
    first = HEADERS + b"\nText\n\nFrom now on, at 10:30 daily.\n>From here\n\n"
    assert contents(tmp_path, separator + first + separator + b"To: a@buyer.example\n\nSecond\n") == {
        "0001 Notice.eml": first.replace(b">From", b"From"),
        "0002 no subject.eml": b"To: a@buyer.example\n\nSecond\n",
    }


def test_a_saved_web_page_gives_every_sheet_and_none_of_its_styling(tmp_path):
    parts = [
        (b"text/html", b"book.htm", b"<p>Cover</p><img src='files/logo.png'>"),
        (b"text/html", b"files/sheet1.htm", b"<meta charset=windows-1251><p>\xc4\xee\xeb\xe3</p>"),
        (b"text/css", b"files/style.css", b"p {color: red}"),
        (b"image/png", b"files/logo.png", png()),
    ]
    data = b"MIME-Version: 1.0\r\nContent-Type: multipart/related; boundary=b\r\n"
    for part in parts:
        data += b"\r\n--b\r\nContent-Type: %s\r\nContent-Location: file:///C:/%s\r\n\r\n%s" % part
    reading = read(tmp_path, data + b"\r\n--b--\r\n")
    assert (body(reading), reading.members) == (["Cover", "Долг"], [])
    assert [(picture.data, picture.position) for picture in reading.pictures] == [(png(), 1)]


def test_stray_bytes_in_the_transfer_encoding_do_not_cost_the_mail(tmp_path):
    data = HEADERS + b"Content-Type: text/plain\r\nContent-Transfer-Encoding: 8bit\xe9\r\n\r\nWe accept."
    assert body(read(tmp_path, data)) == ["We accept."]
