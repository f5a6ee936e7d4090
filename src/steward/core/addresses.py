"""Addresses that users give, which must not lead a server into its own network."""

import socket
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

import anyio

from steward.core.errors import StewardError
from steward.core.i18n.messages import _

_NAT64 = ip_network("64:ff9b::/96")


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower().rpartition(".")[2] == "localhost"


def is_public(address: str) -> bool:
    ip = ip_address(address)
    if isinstance(ip, IPv6Address):
        if ip.is_site_local or ip.teredo or int(ip) < 2**32:
            return False
        ip = ip.ipv4_mapped or ip.sixtofour or (IPv4Address(int(ip) % 2**32) if ip in _NAT64 else ip)
    return ip.is_global and not ip.is_multicast


async def public_address(host: str) -> str:
    """The IP address to connect to. Using it, and not the name again, defeats a name that changes."""
    try:
        addresses = [str(ip_address(host))]
    except ValueError:
        try:
            found = await anyio.getaddrinfo(host, None, type=socket.SOCK_STREAM)
        except (OSError, UnicodeError):
            raise StewardError(
                "SERVICE_UNAVAILABLE",
                _("Cannot find the host {host}.", host=host),
                _("Check its name and the network."),
            ) from None
        addresses = [address[0] for *_, address in found]
    if not all(map(is_public, addresses)):
        raise StewardError("FORBIDDEN", _("{host} is a private address.", host=host), _("Give a public one."))
    return addresses[0]
