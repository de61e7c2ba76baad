//! Blobs, through one `git cat-file` that stays open.

use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::process::{Child, ChildStdin, ChildStdout, Stdio};

use super::{Repository, cannot_run};
use loom_format::error::{Error, Result};

/// This many names fit in any pipe, so they can be written before anything is read.
const FEW: usize = 32;

pub(super) struct Blobs {
    git: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
}

impl Drop for Blobs {
    fn drop(&mut self) {
        _ = self.git.kill().and_then(|()| self.git.wait());
    }
}

type Take<'a> = &'a mut dyn FnMut(usize, u64, &mut dyn Read) -> io::Result<()>;

fn receive(output: &mut BufReader<ChildStdout>, count: usize, take: Take<'_>) -> io::Result<()> {
    let mut header = String::new();
    (0..count).try_for_each(|place| {
        header.clear();
        output.read_line(&mut header)?;
        let size = header.trim_end().rsplit(' ').next().and_then(|size| size.parse().ok());
        let size: u64 =
            size.ok_or_else(|| io::Error::other(format!("git says `{}`", header.trim_end())))?;
        let mut content = output.take(size);
        take(place, size, &mut content)?;
        io::copy(&mut content, &mut io::sink())?;
        output.read_exact(&mut [0])
    })
}

impl Blobs {
    fn start(repository: &Repository) -> io::Result<Self> {
        let mut git = repository.git(&["cat-file", "--batch"]);
        let mut git = git.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let pipes = git.stdin.take().zip(git.stdout.take());
        let (input, output) = pipes.ok_or(io::ErrorKind::BrokenPipe)?;
        Ok(Self { git, input, output: BufReader::with_capacity(1 << 16, output) })
    }

    fn read(&mut self, blobs: &[&str], take: Take<'_>) -> io::Result<()> {
        let Self { git, input, output } = self;
        let mut ask = move || {
            let mut input = BufWriter::new(&mut *input);
            blobs.iter().try_for_each(|blob| writeln!(input, "{blob}")).and_then(|()| input.flush())
        };
        if blobs.len() <= FEW {
            return ask().and_then(|()| receive(output, blobs.len(), take));
        }
        std::thread::scope(|scope| {
            scope.spawn(ask);
            // The thread that asks ends only when git does.
            receive(output, blobs.len(), take).inspect_err(|_| _ = git.kill())
        })
    }
}

impl Repository {
    /// Calls `take` with each blob's place in the list, its size, and a reader of its bytes.
    pub fn read_blobs(
        &self,
        blobs: &[&str],
        mut take: impl FnMut(usize, u64, &mut dyn Read) -> io::Result<()>,
    ) -> Result<()> {
        if blobs.is_empty() {
            return Ok(());
        }
        let idle = || self.blobs.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
        let open = idle().take();
        let mut open = open.map_or_else(|| Blobs::start(self), Ok).map_err(cannot_run)?;
        open.read(blobs, &mut take).map_err(|error| {
            Error::failed(format!("cannot read a staged file: {error}"), "run `git fsck`")
        })?;
        *idle() = Some(open);
        Ok(())
    }
}
