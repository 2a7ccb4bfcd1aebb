"""What an administrator has set up for pip and conda holds for tfprov too."""

import pytest

from tests import packages
from tests.e2e.test_network import PASSWORD, proxy, secure_mirror  # noqa: F401
from tests.mirror.nginx import make_certificate

NOBODY = "http://127.0.0.1:9"


def configure(lab, pip="", conda=""):
    """In place of tfprov's own variables."""
    index, base = lab.variables.pop("TFPROV_PYPI_INDEX"), lab.variables.pop("TFPROV_CONDA_BASE")
    text = f"[global]\nindex-url = {index}\nextra-index-url =\ncert =\n[install]\n{pip}"
    lab.variables["PIP_CONFIG_FILE"] = str(lab.write(text, "../pip.conf").resolve())
    lab.write(f"channels: [{base}/conda-forge]\n{conda}", "../user/.condarc")


def sources(lab):
    return lab.json("doctor", status=None)["sources"]


@pytest.mark.parametrize(
    "way", ["cert", "ssl_verify", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "PIP_CERT"]
)
def test_s10_any_of_their_authorities_serves_every_source(lab, way):
    (lab.root / "other").mkdir()
    make_certificate(lab.root / "other")
    lab.variables["SSL_CERT_FILE"] = str(lab.root / "other/ca.pem")
    bundle = str(lab.root / "ca.pem")
    with secure_mirror(lab) as text:
        configure(
            lab,
            f"cert = {bundle}" * (way == "cert"),
            f"ssl_verify: {bundle}" * (way == "ssl_verify"),
        )
        lab.variables |= {way: bundle} if way.isupper() else {}
        lab.apply(text)
        assert bundle in [row["value"] for row in sources(lab) if row["kind"] == "certificates"]


def test_s10_a_setting_that_turns_checking_off_is_named_and_not_followed(lab):
    with secure_mirror(lab) as text:
        configure(lab, "trusted-host = 127.0.0.1", "ssl_verify: false")
        error = lab.fails(4, text)
        report = lab.tfprov("doctor", status=None).stdout
    for setting in ("trusted-host = 127.0.0.1", "ssl_verify: false"):
        assert f"does not follow `{setting}`" in error and setting in report
    assert "pip.conf:6" in error and "fails: " in report


@pytest.mark.parametrize("client", ["pip", "conda"])
def test_s10_a_clients_proxy_serves_its_own_index_and_not_the_others(lab, proxy, client):  # noqa: F811
    address, log = proxy
    lab.with_python()
    configure(
        lab,
        f"proxy = {address}" * (client == "pip"),
        f"proxy_servers: {{http: '{address}'}}" * (client == "conda"),
    )
    lab.apply("stack: {python: '*'}")
    assert ("pip-1.0" in log(), "python-3" in log()) == (client == "pip", client == "conda")
    report = lab.tfprov("doctor", status=None).stdout
    assert "proxy for" in report and PASSWORD not in report


def test_a_proxy_variable_wins_over_a_clients_file(lab, proxy):  # noqa: F811
    configure(lab.with_python(), f"proxy = {NOBODY}")
    assert "pip.conf:6" in lab.fails(4, "stack: {python: '*'}")
    lab.variables["http_proxy"] = proxy[0]
    lab.tfprov("apply")


def test_s10_a_folder_of_wheels_adds_to_the_index_and_keeps_its_private_names(lab):
    lab.with_python("3.12.1")
    copied = lab.wheel("common", "1.0")
    lab.wheel("common", "2.0")
    lab.wheel("own", "9")
    lab.write(copied.read_bytes(), f"wheels/{copied.name}")
    for name in ("own", "pip"):
        file, data = packages.wheel(name, "1.0")
        lab.write(data, f"wheels/{file}")
    configure(lab, f"find-links =\n    {lab.folder}/wheels")
    solution = lab.solve("pip: [common, own]")
    assert (solution["common"], solution["own"]) == ("2.0", "1.0")
    lab.variables["PIP_NO_INDEX"] = "1"
    assert lab.solve("pip: [common, own]")["common"] == "1.0"


def test_s5_a_dead_index_is_named_with_its_line(lab):
    configure(lab.with_python("3.12.1"), f"extra-index-url =\n    {NOBODY}/simple")
    assert "pip.conf:7. If it is no longer in use, delete it" in lab.fails(4, "pip: [pip]")
    [dead] = [row for row in sources(lab) if NOBODY in row["value"]]
    assert dead["from"].endswith("pip.conf:7") and dead["state"].startswith("fails")

    # What is locked may come from any index.
    lab.variables["PIP_EXTRA_INDEX_URL"] = f"{lab.server.url}/none"
    lab.tfprov("lock")
    del lab.variables["PIP_EXTRA_INDEX_URL"]
    lab.tfprov("apply", "--no-verify")


def test_s5_an_index_that_is_known_to_be_gone_is_passed_over(lab):
    configure(lab.with_python("3.12.1"), "extra-index-url =\n    https://pypi.ngc.nvidia.com")
    lab.variables["https_proxy"] = NOBODY
    warning = lab.tfprov("plan", lab.write("pip: [pip]")).stderr
    assert "no longer exists" in warning and "pip.conf:7" in warning


@pytest.mark.parametrize("change", [("\n", "\r"), ("\n", "\r\n"), (" = ", "\u00a0= \u00a0")])
def test_settings_are_read_however_they_were_saved(lab, change):
    configure(lab)
    for file in (lab.root / "pip.conf", lab.root / "user/.condarc"):
        file.write_bytes(file.read_text().replace(*change).encode())
    places = str(lab.json("doctor", "--offline", status=None)["sources"])
    assert f"{lab.server.url}/simple" in places and f"{lab.server.url}/conda/conda-forge" in places
