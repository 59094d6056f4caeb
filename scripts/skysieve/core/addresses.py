"""Specs show addresses without their credentials. Jobs get them whole from the environment, which reaches no file."""

import json
import os
from collections.abc import Mapping

VARIABLE = "SKYSIEVE_ADDRESSES"


def hand_on(addresses: Mapping[str, str]) -> None:
    os.environ[VARIABLE] = json.dumps(addresses)


def in_full(identity: str) -> str:
    return json.loads(os.environ[VARIABLE])[identity]
