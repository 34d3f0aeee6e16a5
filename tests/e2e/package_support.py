"""What the tests of the clients share."""


def url_of(server):
    return f"http://127.0.0.1:{server.port}"
