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
    /// A claim on files of the code, its renewal or its release.
    Claim,
    /// It had errors when loom was set up. It can be cited, and that is all.
    Adopted,
    /// A conflict copy, a link, or a folder that cannot be read.
    Inert,
}

/// A way of stopping something.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intent {
    Objection,
    Hold,
    Withdrawal,
}

impl Intent {
    /// From a TYPE or a `kind`, under any name that people give it. To take a word for a stop by
    /// mistake only brings a joint to a halt, and to miss one invents an agreement.
    pub fn named(word: &str) -> Option<Self> {
        let word = word.trim().to_ascii_uppercase().replace(['-', '_', ' '], "");
        Some(match word.strip_suffix('S').unwrap_or(&word) {
            "OBJECT" | "OBJECTED" | "OBJECTION" | "OBJ" | "NACK" | "NAK" | "NO" | "NOGO"
            | "REJECT" | "REJECTED" | "REJECTION" | "DISAGREE" | "DISAGREEMENT" | "DISSENT"
            | "DISPUTE" | "OPPOSE" | "DENY" | "DENIED" | "DECLINE" | "DECLINED" | "REFUSE"
            | "REFUSED" | "REFUSAL" => Self::Objection,
            "HOLD" | "ONHOLD" | "888HOLD" | "SABAR" | "BLOCK" | "STOP" | "HALT" | "PAUSE"
            | "FREEZE" | "VETO" => Self::Hold,
            "WITHDRAW" | "WITHDRAWN" | "WITHDRAWAL" | "RETRACT" | "RETRACTED" | "RETRACTION"
            | "RESCIND" | "REVOKE" | "CANCEL" => Self::Withdrawal,
            _ => return None,
        })
    }

    pub fn role(self) -> Role {
        match self {
            Self::Objection => Role::Objection,
            Self::Hold => Role::Hold,
            Self::Withdrawal => Role::Message,
        }
    }
}

impl Role {
    pub fn of_type(kind: &str) -> Self {
        match kind {
            "MSG" => Self::Message,
            "ACK" => Self::Ack,
            "VOID" => Self::Void,
            "SEAL" | "PARTIAL" => Self::Seal,
            "SIGNAL" => Self::Signal,
            "INBOX" => Self::Note,
            _ => Intent::named(kind).map_or(Self::Message, Intent::role),
        }
    }

    /// Whether a file in this role can stop a joint.
    pub fn is_stop(self) -> bool {
        matches!(self, Self::Objection | Self::Hold | Self::Void)
    }
}
