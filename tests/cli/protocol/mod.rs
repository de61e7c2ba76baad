//! The rules of the protocol, each raised and each nearly raised.
