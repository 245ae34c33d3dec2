import pytest

from linklake.urls.addresses import is_private

PRIVATE = """127.0.0.1 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 0.0.0.0 224.0.0.1 240.0.0.1 198.18.0.1
[::1] [::] [fe80::1] [fc00::1] [fec0::1] [ff02::1] [::ffff:a00:1] [::a00:1] [64:ff9b::a00:1] [64:ff9b:1::1]
[2002:a00:1::] [2001::1] [2001:db8::1] fe80::1%eth0 localhost app.localhost"""
PUBLIC = "93.184.216.34 172.32.0.1 100.128.0.1 [2606:4700::1] [::ffff:808:808] [64:ff9b::808:808] localhost.example"


@pytest.mark.parametrize("host", PRIVATE.split() + PUBLIC.split())
def test_classification(host):
    assert is_private(host) == (host in PRIVATE.split())
