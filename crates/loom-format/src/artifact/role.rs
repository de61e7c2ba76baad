//! What a file does in a thread.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Default)]
pub enum Role {
    #[default]
    Message,
    Ack,
    Objection,
    Hold,
    Void,
    /// A SEAL or a PARTIAL.
    Seal,
    Signal,
    /// An agent's INBOX file.
    Note,
    /// loom's own INBOX file.
    Notice,
    Joint,
    Attachment,
    /// It had errors when loom was set up. It can be cited, and that is all.
    Adopted,
    /// A conflict copy, a link, or a folder that cannot be read.
    Inert,
}

impl Role {
    pub fn of_type(kind: &str) -> Self {
        match kind {
            "ACK" => Self::Ack,
            "OBJECT" | "NACK" => Self::Objection,
            "HOLD" | "SABAR" => Self::Hold,
            "VOID" => Self::Void,
            "SEAL" | "PARTIAL" => Self::Seal,
            "SIGNAL" => Self::Signal,
            "INBOX" => Self::Note,
            _ => Self::Message,
        }
    }

    /// Whether a file in this role can stop a joint.
    pub fn is_stop(self) -> bool {
        matches!(self, Self::Objection | Self::Hold | Self::Void)
    }
}
