import base64
import hashlib
import io
import zlib
from pathlib import Path

import pytest
from containers.packing import request_for, word_file, zipped
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.kdf.argon2 import Argon2id
from msoffcrypto.format.ooxml import OOXMLFile
from rooms import codes, extract, ingest, make_room, records

from dd_agents.extraction.packages.decrypt import unlock
from dd_agents.extraction.packages.ole_writer import write_storage

FIXTURES = Path(__file__).parent / "fixtures"


def encrypted(data, password):
    buffer = io.BytesIO()
    OOXMLFile(io.BytesIO(data)).encrypt(password, buffer)
    return buffer.getvalue()


@pytest.fixture
def passwords(tmp_path):
    (tmp_path / "passwords.txt").write_text("wrong\nsecret\n")
    return str(tmp_path / "passwords.txt")


@pytest.mark.parametrize(("name", "words"), [("locked.doc", "410,000"), ("locked.odt", "410,000"), ("locked.xls", "%")])
def test_a_file_opens_with_the_list_and_not_without(name, words, passwords):
    assert codes(extract(FIXTURES / name)) == ["password_required"]
    document = extract(FIXTURES / name, passwords_file=passwords)
    assert (document.status, document.chain[0]) == ("complete", "decrypt")
    assert words in document.text


def agile(data, password, hash_name, key_bytes):
    """The two streams of an encrypted file, written from [MS-OFFCRYPTO]. They have no integrity check."""
    salt, secret, sample = b"sixteen bytes...", bytes(range(key_bytes)), b"any sixteen more"

    def digest(content):
        return hashlib.new(hash_name, content).digest()

    def lock(content, key, vector):
        cipher = Cipher(algorithms.AES(key[:key_bytes].ljust(key_bytes, b"6")), modes.CBC(vector[:16]))
        return cipher.encryptor().update(content + bytes(-len(content) % 16))

    spun = digest(bytes(4) + digest(salt + password.encode("utf-16-le")))
    values = {
        "saltValue": salt,
        "encryptedVerifierHashInput": lock(sample, digest(spun + bytes.fromhex("fea7d2763b4b9e79")), salt),
        "encryptedVerifierHashValue": lock(digest(sample), digest(spun + bytes.fromhex("d7aa0f6d3061344e")), salt),
        "encryptedKeyValue": lock(secret, digest(spun + bytes.fromhex("146e0be7abacd0d6")), salt),
    }
    scheme = f'cipherAlgorithm="AES" hashAlgorithm="{hash_name}" keyBits="{8 * key_bytes}" spinCount="1" '
    scheme += " ".join(f'{name}="{base64.b64encode(value).decode()}"' for name, value in values.items())
    key = f'<encryptedKey xmlns="http://schemas.microsoft.com/office/2006/keyEncryptor/password" {scheme}/>'
    segments = (
        lock(data[start : start + 4096], secret, digest(salt + number.to_bytes(4, "little")))
        for number, start in enumerate(range(0, len(data), 4096))
    )
    description = b"\4\0\4\0\x40\0\0\0" + f"<encryption><keyData {scheme}/>{key}</encryption>".encode()
    return description, len(data).to_bytes(8, "little") + b"".join(segments)


@pytest.mark.parametrize(("hash_name", "key_bytes"), [("SHA1", 16), ("SHA1", 32), ("SHA384", 24), ("MD5", 32)])
def test_any_choice_of_hash_and_key_opens_and_only_a_cut_is_damage(passwords, hash_name, key_bytes):
    description, package = agile(word_file(), "secret", hash_name, key_bytes)

    def file(content):
        return write_storage({"EncryptionInfo": description, "EncryptedPackage": content})

    assert codes(extract(file(package))) == ["password_required"]
    assert "410,000" in extract(file(package + bytes(5)), passwords_file=passwords).text
    assert codes(extract(file(package[:-40]), passwords_file=passwords)) == ["truncated"]


def test_a_workbook_that_excel_opens_without_asking_needs_no_password():
    assert extract(FIXTURES / "write_protected.xls").status == "complete"


def test_a_locked_document_in_an_archive_opens_and_its_password_is_not_stored(tmp_path, passwords):
    room = make_room(tmp_path / "room", {"a.zip": zipped({"b.docx": encrypted(word_file(), "secret")})})
    ingest(room, tmp_path / "out", passwords_file=passwords).close()
    assert records(tmp_path / "out")["a.zip!/b.docx"]["pages"][0]["text"] == "The escrow amount is EUR 410,000."
    assert not any(b"secret" in path.read_bytes() for path in (tmp_path / "out").rglob("*") if path.is_file())


@pytest.mark.parametrize("whole", [False, True])
def test_opendocument_with_aes(tmp_path, whole):
    content, salt, start = b"<content/>" * 50, b"sixteen bytes...", hashlib.sha256(b"secret").digest()
    packed = zlib.compress(content, wbits=-15)
    if whole:
        name, vector, mode = "encrypted-package", b"twelve bytes", "gcm"
        work = 'argon2-iterations="3" argon2-memory="64" argon2-lanes="4"'
        key = Argon2id(salt=salt, length=32, iterations=3, lanes=4, memory_cost=64).derive(start)
        data = vector + AESGCM(key).encrypt(vector, packed, None)
    else:
        name, vector, mode, work = "content.xml", salt, "cbc", 'iteration-count="1024"'
        cipher = Cipher(algorithms.AES(hashlib.pbkdf2_hmac("sha1", start, salt, 1024, 32)), modes.CBC(vector))
        padding = 16 - len(packed) % 16
        data = cipher.encryptor().update(packed + bytes([padding]) * padding)
    manifest = f"""<m:manifest xmlns:m="urn:oasis:names:tc:opendocument:xmlns:manifest:1.0">
        <m:file-entry m:full-path="{name}" m:size="{len(content)}"><m:encryption-data>
        <m:algorithm m:algorithm-name="#aes256-{mode}" m:initialisation-vector="{base64.b64encode(vector).decode()}"/>
        <m:start-key-generation m:start-key-generation-name="#sha256" m:key-size="32"/>
        <m:key-derivation m:key-size="32" m:salt="{base64.b64encode(salt).decode()}" {work}/>
        </m:encryption-data></m:file-entry></m:manifest>"""
    request = request_for(tmp_path, zipped({name: data, "META-INF/manifest.xml": manifest}), ["wrong", "secret"])
    assert request.format == "encrypted_office"
    unlock(request, tmp_path / "open")
    assert content in (tmp_path / "open").read_bytes()
