import datetime
import io
import json

import c2pa
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from forensics.provenance import trust_lists
from forensics.provenance.credentials import reader_settings
from forensics.rules import load_rules

SOURCE_TYPES = "http://cv.iptc.org/newscodes/digitalsourcetype/"
KEY_USAGES = ("digital_signature", "content_commitment", "key_encipherment", "data_encipherment", "key_agreement")
KEY_USAGES += ("key_cert_sign", "crl_sign", "encipher_only", "decipher_only")


def certificate(organisation, key, issuer=None, seconds=86400, status_address=None):
    """A root's own certificate or, with `issuer` as (certificate, key), a signer's."""
    common_name = x509.NameAttribute(NameOID.COMMON_NAME, "Signer" if issuer else "Root")
    name = x509.Name([x509.NameAttribute(NameOID.ORGANIZATION_NAME, organisation), common_name])
    issuer_name, issuer_key = (issuer[0].subject, issuer[1]) if issuer else (name, key)
    now, usage = datetime.datetime.now(datetime.UTC), "digital_signature" if issuer else "key_cert_sign"
    start, end = now - datetime.timedelta(days=1), now + datetime.timedelta(seconds=seconds)
    builder = (
        x509.CertificateBuilder(issuer_name, name, key.public_key(), x509.random_serial_number(), start, end)
        .add_extension(x509.BasicConstraints(ca=not issuer, path_length=None), True)
        .add_extension(x509.KeyUsage(**{each: each == usage for each in KEY_USAGES}), True)
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), False)
        .add_extension(x509.AuthorityKeyIdentifier.from_issuer_public_key(issuer_key.public_key()), False)
    )
    if issuer:
        builder = builder.add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.EMAIL_PROTECTION]), False)
    if status_address:
        access = x509.AccessDescription(x509.OID_OCSP, x509.UniformResourceIdentifier(status_address))
        builder = builder.add_extension(x509.AuthorityInformationAccess([access]), False)
    return builder.sign(issuer_key, hashes.SHA256())


class Authority:
    """A certificate authority, whose signers sign images."""

    def __init__(self, organisation):
        self.organisation, self.key = organisation, ec.generate_private_key(ec.SECP256R1())
        self.root = certificate(organisation, self.key)
        self.pem = self.root.public_bytes(serialization.Encoding.PEM).decode()

    def sign(self, image, source_type=None, *, parent=None, placed=None, tool="Test tool", remote=None, **signer):
        key = ec.generate_private_key(ec.SECP256R1())
        chain = certificate(self.organisation, key, (self.root, self.key), **signer)
        signing = c2pa.Signer.from_callback(
            lambda data: key.sign(data, ec.ECDSA(hashes.SHA256())),
            c2pa.C2paSigningAlg.ES256,
            chain.public_bytes(serialization.Encoding.PEM).decode() + self.pem,
        )
        actions = []
        if source_type:
            action = "c2pa.edited" if parent else "c2pa.created"
            actions.append({"action": action, "digitalSourceType": SOURCE_TYPES + source_type, "softwareAgent": tool})
        assertions = [{"label": "c2pa.actions", "data": {"actions": actions}}] if actions else []
        manifest = {"claim_generator_info": [{"name": tool}], "assertions": assertions}
        builder = c2pa.Builder(manifest, context=c2pa.Context.from_dict(reader_settings(trust_lists.installed_lists())))
        for relationship, ingredient in (("parentOf", parent), ("inputTo", placed)):
            if ingredient:
                description = json.dumps({"title": "part", "relationship": relationship})
                builder.add_ingredient(description, "image/png", io.BytesIO(ingredient))
        if parent:
            builder.set_intent(c2pa.C2paBuilderIntent.EDIT)
        if remote:
            builder.set_remote_url(remote)
            builder.set_no_embed()
        signed = io.BytesIO()
        builder.sign(signing, "image/png", io.BytesIO(image), signed)
        return signed.getvalue()


@pytest.fixture(scope="session")
def trusted():
    return Authority("Honest Cameras")


@pytest.fixture(scope="session")
def impostor():
    return Authority("Honest Cameras")


@pytest.fixture(scope="session")
def make_authority():
    return Authority


@pytest.fixture
def no_lists(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    monkeypatch.setattr(trust_lists, "BUNDLED", tmp_path / "not-bundled.json")


@pytest.fixture
def list_folder(tmp_path, trusted):
    """The five lists, naming the trusted authority, under their own names and under their publishers'."""
    folder = tmp_path / "lists"
    folder.mkdir()
    for entry in (entry for publisher in load_rules("trust")["publishers"] for entry in publisher["lists"]):
        for name in (entry["name"], entry["path"]):
            (folder / name).write_text("1.3.6.1.5.5.7.3.4" if "key_usages" in entry["roles"] else trusted.pem)
    return folder


@pytest.fixture
def made_lists(no_lists, list_folder):
    trust_lists.update_lists(list_folder)
