//! What systemd is told. Without `NOTIFY_SOCKET`, nothing.

use std::time::{Duration, Instant};

use sd_notify::NotifyState;

pub(super) struct Supervisor {
    /// How often the watchdog is fed, and when it next will be.
    watchdog: Option<(Duration, Instant)>,
}

fn tell(states: &[NotifyState<'_>]) {
    if let Err(error) = sd_notify::notify(states) {
        tracing::warn!("cannot reach the service manager: {error}");
    }
}

impl Supervisor {
    pub(super) fn new() -> Self {
        Self { watchdog: sd_notify::watchdog_enabled().map(|limit| (limit / 3, Instant::now())) }
    }

    pub(super) fn ready(&self) {
        tell(&[NotifyState::Ready, NotifyState::Status("watching")]);
    }

    pub(super) fn stopping(&self) {
        tell(&[NotifyState::Stopping]);
    }

    pub(super) fn next_feed(&self) -> Option<Instant> {
        self.watchdog.map(|(_, next)| next)
    }

    /// Called from the work loop and from nowhere else, so that a loop that hangs is restarted.
    pub(super) fn feed(&mut self) {
        if let Some((every, next)) = &mut self.watchdog
            && *next <= Instant::now()
        {
            tell(&[NotifyState::Watchdog]);
            *next = Instant::now() + *every;
        }
    }
}
