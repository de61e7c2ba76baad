//! Blobs, through one `git cat-file` that stays open.

use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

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
    pub(super) fn start(mut git: Command) -> io::Result<Self> {
        let mut git = git.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let pipes = git.stdin.take().zip(git.stdout.take());
        let (input, output) = pipes.ok_or(io::ErrorKind::BrokenPipe)?;
        Ok(Self { git, input, output: BufReader::with_capacity(1 << 16, output) })
    }

    pub(super) fn read(&mut self, blobs: &[&str], take: Take<'_>) -> io::Result<()> {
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
