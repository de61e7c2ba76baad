//! Going through a large ledger a stretch at a time, on every core.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;

use loom_format::keystone::{Sieve, Spot, is_wide};
use loom_format::{Error, Ledger, Result};
use rayon::prelude::*;

use super::root::Root;

/// A smaller ledger is read whole, so that every bad line in it is reported.
const LEAST_BYTES: u64 = 4 << 20;
/// It fits a processor's cache.
const STRETCH: u64 = 256 << 10;
const STEP: usize = 2048;

/// The bytes from `start` through the next newline, or to the end.
fn line_at(file: &File, start: u64) -> io::Result<Vec<u8>> {
    let mut line = Vec::new();
    loop {
        let mut step = [0; STEP];
        let length = file.read_at(&mut step, start + line.len() as u64)?;
        let end = memchr::memchr(b'\n', &step[..length]);
        line.extend(&step[..end.map_or(length, |end| end + 1)]);
        if end.is_some() || length == 0 {
            return Ok(line);
        }
    }
}

fn scan(root: &Root, file: &File, length: u64, sieve: &Sieve<'_>) -> io::Result<(Ledger, usize)> {
    let mut starts = vec![0];
    while let Some(&last) = starts.last().filter(|&&last| last < length) {
        starts.push(length.min(last + STRETCH + line_at(file, last + STRETCH)?.len() as u64));
    }
    let sift = |buffer: &mut Vec<u8>, (number, ends): (usize, &[u64])| {
        buffer.resize((ends[1] - ends[0]) as usize, 0);
        file.read_exact_at(buffer, ends[0]).map(|()| sieve.sift(number as u32, buffer))
    };
    let sifted =
        starts.par_windows(2).enumerate().map_init(Vec::new, sift).collect::<io::Result<_>>()?;
    let read = |spot: Spot| line_at(file, starts[spot.stretch as usize] + u64::from(spot.start));
    sieve.excerpt(sifted, &root.config.trust, read)
}

/// See [`Sieve::excerpt`]. `None` if the ledger is better read whole.
pub fn excerpt(root: &Root, sieve: &Sieve<'_>) -> Result<Option<(Ledger, usize)>> {
    let path = &root.config.paths.keystones;
    if !root.at(path).metadata().is_ok_and(|it| it.is_file() && it.len() >= LEAST_BYTES) {
        return Ok(None);
    }
    let read = || {
        let (file, mut start) = (File::open(root.at(path))?, [0; 4]);
        file.read_exact_at(&mut start, 0)?;
        let length = file.metadata()?.len();
        (!is_wide(&start)).then(|| scan(root, &file, length, sieve)).transpose()
    };
    read().map_err(Error::io("read", path))
}
