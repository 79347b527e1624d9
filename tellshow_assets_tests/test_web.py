import requests

from tellshow_assets.core.web import Robot


def test_the_users_logins_stay_at_home(tmp_path, monkeypatch):
    """The requests are only prepared, never sent."""
    (tmp_path / "netrc").write_text("default login me password secret\n")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    address = "https://example.org/"
    with Robot(address, purpose="books", pause=0) as robot:
        request = robot.prepare_request(requests.Request("GET", address))
        robot.rebuild_auth(request, requests.Response())
    assert "Authorization" not in request.headers
