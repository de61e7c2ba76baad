//! Downloads from the model hub: the only code in loom that uses the network.

use std::env;
use std::io::Read;
use std::sync::Arc;
use std::time::Duration;

use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Proxy};

use super::catalog::{Part, Pinned};
use loom_format::error::{Error, Result};

pub(super) const REMEDY: &str = "check the network, HTTPS_PROXY, SSL_CERT_FILE and HF_ENDPOINT, \
    then try again; or take the model from a folder";

/// How long a server may be silent. A mirror may fetch a whole file before it answers.
const PATIENCE: Duration = Duration::from_secs(300);

pub(super) struct Hub {
    endpoint: String,
    agent: Agent,
}

impl Hub {
    pub(super) fn from_env() -> Self {
        let endpoint = env::var("HF_ENDPOINT").ok().filter(|endpoint| !endpoint.is_empty());
        Self::new(endpoint.as_deref().unwrap_or("https://huggingface.co"), Proxy::try_from_env())
    }

    pub(super) fn new(endpoint: &str, proxy: Option<Proxy>) -> Self {
        #[allow(deprecated, reason = "aws-lc is a far longer build, and downloads are pinned")]
        let provider = rustls::crypto::ring::default_provider();
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::PlatformVerifier)
            .unversioned_rustls_crypto_provider(Arc::new(provider));
        let config = Agent::config_builder()
            .tls_config(tls.build())
            .proxy(proxy)
            .user_agent(concat!("loom/", env!("CARGO_PKG_VERSION")))
            .timeout_connect(Some(Duration::from_secs(30)))
            .timeout_per_read(Some(PATIENCE));
        Self { endpoint: endpoint.trim_end_matches('/').into(), agent: config.build().new_agent() }
    }

    pub(super) fn url(&self, model: &Pinned, part: &Part) -> String {
        format!("{}/{}/resolve/{}/{}", self.endpoint, model.name, model.revision, part.name)
    }

    pub(super) fn get(&self, url: &str) -> Result<impl Read + use<>> {
        match self.agent.get(url).call() {
            Ok(response) => Ok(response.into_body().into_reader()),
            Err(error) => Err(Error::failed(format!("cannot download {url}: {error}"), REMEDY)),
        }
    }
}
