//! Downloads from the model hub: the only code in loom that uses the network.
//!
//! hf-hub finds the token and retries a request that fails. It neither resumes a download nor reads
//! `HF_HUB_OFFLINE`, so this module does both.

use std::time::Duration;
use std::{env, error, iter};

use futures_util::StreamExt;
use hf_hub::{HFClient, HFError, HFResult};
use indicatif::ProgressBar;
use loom_format::error::{Error, Result};

use crate::pinned::{Part, Pinned};

pub(super) const REMEDY: &str = "check the network, HTTPS_PROXY, ALL_PROXY, SSL_CERT_FILE and \
    HF_ENDPOINT, then try again; or take the model from a folder";

/// How long a server may be silent. A mirror may fetch a whole file before it answers.
const PATIENCE: Duration = Duration::from_secs(300);

fn endpoint() -> String {
    let set = env::var("HF_ENDPOINT").ok().filter(|endpoint| !endpoint.is_empty());
    set.as_deref().unwrap_or("https://huggingface.co").trim_end_matches('/').into()
}

/// The start of a message about a file that cannot be downloaded.
pub(super) fn failed_task(Pinned { name, revision, .. }: &Pinned, part: &Part) -> String {
    format!("cannot download {}/{name}/resolve/{revision}/{}", endpoint(), part.name)
}

fn client() -> HFResult<HFClient> {
    let http = reqwest::Client::builder()
        .user_agent(concat!("loom/", env!("CARGO_PKG_VERSION")))
        .connect_timeout(Duration::from_secs(30))
        .read_timeout(PATIENCE);
    HFClient::builder().endpoint(endpoint()).client(http.build()?).build()
}

/// Gives `append` the bytes of a file that follow the first `held`.
pub(super) fn download(
    model: &Pinned,
    part: &Part,
    mut held: u64,
    bar: &ProgressBar,
    mut append: impl FnMut(&[u8]) -> Result<()>,
) -> Result<()> {
    let task = failed_task(model, part);
    let offline = env::var("HF_HUB_OFFLINE").unwrap_or_default().to_lowercase();
    if ["1", "on", "true", "yes"].contains(&offline.as_str()) {
        let remedy = "unset it, or take the model from a folder with `--from DIR`";
        return Err(Error::failed(format!("{task}: HF_HUB_OFFLINE is set"), remedy));
    }
    let failed = |error| explain(&task, &error);
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    runtime.map_err(HFError::from).map_err(failed)?.block_on(async {
        let (owner, name) = hf_hub::split_id(model.name);
        let repository = client().map_err(failed)?.model(owner, name);
        'request: while held < part.size {
            let start = held;
            let request = repository.download_file_stream().filename(part.name);
            let rest = (start > 0).then_some(start..part.size);
            let answer = request.revision(model.revision).maybe_range(rest).send().await;
            let (_, mut stream) = answer.map_err(failed)?;
            while held <= part.size
                && let Some(bytes) = stream.next().await
            {
                // A connection that breaks is made again, as long as each brings something.
                if bytes.is_err() && held > start {
                    continue 'request;
                }
                let bytes = bytes.map_err(failed)?;
                append(&bytes)?;
                held += bytes.len() as u64;
                bar.set_position(held);
            }
            break;
        }
        Ok(())
    })
}

fn explain(task: &str, error: &HFError) -> Error {
    let remedy = match error {
        HFError::RateLimited { .. } => "try again in a few minutes, or set HF_TOKEN",
        HFError::AuthRequired { .. } | HFError::Forbidden { .. } => {
            "check HF_TOKEN and HF_ENDPOINT; HF_HUB_DISABLE_IMPLICIT_TOKEN=1 sends no token"
        }
        _ => REMEDY,
    };
    // Only the innermost error tells a refused connection from an unknown certificate.
    let sources = iter::successors(error::Error::source(error), |error| error.source());
    let cause = sources.last().map_or_else(|| error.to_string(), ToString::to_string);
    Error::failed(format!("{task}: {cause}"), remedy)
}
