"""What every test needs."""

import signal

import pytest


@pytest.fixture(autouse=True, scope="session")
def ctrl_c_interrupts():
    """A shell starts a background job with Ctrl-C ignored, and the tests that send it would then never end."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
