"""A stand-in for a browser's authenticator, with a fixed key that protects nothing.

With no arguments it prints its public key. With STATEMENT ORIGIN FLAGS it prints an SSH signature
of the WebAuthn type, laid out as in OpenSSH's PROTOCOL.u2f.
"""

import base64
import hashlib
import struct
import sys

Point = tuple[int, int]

# The curve P-256.
PRIME = 2**256 - 2**224 + 2**192 + 2**96 - 1
ORDER = 0xFFFFFFFF00000000FFFFFFFFFFFFFFFFBCE6FAADA7179E84F3B9CAC2FC632551
BASE = (
    0x6B17D1F2E12C4247F8BCE6E563A440F277037D812DEB33A0F4A13945D898C296,
    0x4FE342E2FE1A7F9B8EE7EB4A7C0F9E162BCE33576B315ECECBB6406837BF51F5,
)
SECRET = 0x10071007100710071007
KIND = b"sk-ecdsa-sha2-nistp256@openssh.com"
APPLICATION = b"localhost"


def add(one: Point, other: Point) -> Point:
    if one == other:
        slope = (3 * one[0] ** 2 - 3) * pow(2 * one[1], -1, PRIME)
    else:
        slope = (other[1] - one[1]) * pow(other[0] - one[0], -1, PRIME)
    x = (slope**2 - one[0] - other[0]) % PRIME
    return x, (slope * (one[0] - x) - one[1]) % PRIME


def times(factor: int) -> Point:
    point = BASE
    for bit in bin(factor)[3:]:
        point = add(point, point)
        if bit == "1":
            point = add(point, BASE)
    return point


def strings(*parts: bytes) -> bytes:
    return b"".join(struct.pack(">I", len(part)) + part for part in parts)


def sha256(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()


def public_key() -> bytes:
    point = b"\x04" + b"".join(part.to_bytes(32, "big") for part in times(SECRET))
    return strings(KIND, b"nistp256", point, APPLICATION)


def sign(statement: str, origin: str, flags: int) -> str:
    header = (b"axm-loom", b"", b"sha512")
    signed = b"SSHSIG" + strings(*header, hashlib.sha512(statement.encode()).digest())
    challenge = base64.urlsafe_b64encode(signed).decode().rstrip("=")
    client = f'{{"type":"webauthn.get","challenge":"{challenge}","origin":"{origin}"}}'.encode()
    counters = struct.pack(">BI", flags, 1)
    digest = sha256(sha256(APPLICATION) + counters + sha256(client))
    nonce = int.from_bytes(sha256(b"nonce" + digest), "big") % ORDER
    r = times(nonce)[0] % ORDER
    s = pow(nonce, -1, ORDER) * (int.from_bytes(digest, "big") + r * SECRET) % ORDER
    numbers = strings(*(it.to_bytes(it.bit_length() // 8 + 1, "big") for it in (r, s)))
    inner = strings(b"webauthn-" + KIND, numbers) + counters + strings(origin.encode(), client, b"")
    blob = b"SSHSIG" + struct.pack(">I", 1) + strings(public_key(), *header, inner)
    text = base64.encodebytes(blob).decode()
    return f"-----BEGIN SSH SIGNATURE-----\n{text}-----END SSH SIGNATURE-----"


if __name__ == "__main__":
    if len(sys.argv) == 1:
        print(KIND.decode(), base64.b64encode(public_key()).decode())
    else:
        print(sign(sys.argv[1], sys.argv[2], int(sys.argv[3])))
