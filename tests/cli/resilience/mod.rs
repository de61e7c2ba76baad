//! Clones, crashes, faults and systemd.
