"""A researcher's browser, reduced to its cookies and forms."""

import re

from tests.support.servers import eventually

PASSWORD = "seven owls in a boat"


def submit(client, url, **fields):
    token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', client.get(url).text)[1]
    origin = re.match(r"\w+://[^/]+", url)[0]
    return client.post(url, data={"csrfmiddlewaretoken": token, **fields}, headers={"Origin": origin})


def welcome_link(server):
    return eventually(lambda: re.search(r"http\S+/welcome/\S+", server.output()))[0]


def create_first_account(client, server, password=PASSWORD):
    return submit(client, welcome_link(server), username="ada", password1=password, password2=password)
