//! Each rule's name, severity, reason and examples, in one place.

use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
}

impl Severity {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
        }
    }
}

/// All that the manual says of one rule.
#[derive(Serialize)]
pub struct Explanation {
    #[serde(rename = "rule")]
    pub name: &'static str,
    pub severity: Severity,
    pub summary: &'static str,
    pub reason: &'static str,
    pub bad: &'static str,
    pub good: &'static str,
}

macro_rules! rules {
    ($($rule:ident $name:literal $severity:ident
        $summary:literal $reason:literal bad: $bad:literal good: $good:literal)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Rule { $($rule),* }

        impl Rule {
            pub const ALL: &[Self] = &[$(Self::$rule),*];

            pub fn explanation(self) -> &'static Explanation {
                match self {$(
                    Self::$rule => &Explanation {
                        name: $name,
                        severity: Severity::$severity,
                        summary: $summary,
                        reason: $reason,
                        bad: $bad,
                        good: $good,
                    }
                ),*}
            }
        }
    };
}

rules! {
    Stamp "stamp" Error
    "The file's name is not a stamp."
    "The name says who wrote what and when, and other files cite it. It is \
     `CODE-TYPE-REV-MM-DD-HH-MM-slug.ext`, or `CODE-CODE-COORD-REV-MM-DD-HH-MM-slug.md` for a joint."
    bad: "azl-msg-A000-5-23-13-05-gap overlap.md"
    good: "AZL-MSG-A000-05-23-13-05-gap-overlap.md"

    StampTime "stamp-time" Warning
    "`stamped_at` cannot be read, or is more than 26 hours from the time in the name."
    "A time zone explains up to 26 hours. Beyond that, one of the two is wrong."
    bad: "AZL-MSG-A000-05-23-13-05-gap.md with stamped_at: 2026-06-23T13:05:00Z"
    good: "AZL-MSG-A000-05-23-13-05-gap.md with stamped_at: 2026-05-23T20:05:00Z"

    Frontmatter "frontmatter" Error
    "The frontmatter is broken or ambiguous."
    "loom does not guess at a repeated key, a tab, a missing fence, or a sentence that YAML would \
     cut or change."
    bad: "agreement: ship it #3"
    good: "agreement: \"ship it #3\""

    FrontmatterQuoting "frontmatter-quoting" Warning
    "An unquoted value is not valid YAML, and was read as the rest of its line."
    "Other tools will refuse the file."
    bad: "agreement: Rule: tests come first"
    good: "agreement: \"Rule: tests come first\""

    TooLarge "too-large" Error
    "The file is past a limit."
    "The limits keep one file from stalling the root: 64 KiB of frontmatter, 32 levels of nesting, \
     32 aliases, 1,000 characters of agreement, 16 MiB for a joint and 256 MiB for a signal."
    bad: "a 20 MiB log pasted into a joint"
    good: "the log as an attachment, AZL-LOG-A000-05-23-13-05-run.log"

    ConflictCopy "conflict-copy" Warning
    "The file is a sync tool's conflict copy, and has no effect."
    "Nobody stamped it, and it may differ from the file that others read."
    bad: "AZL-MSG-A000-05-23-13-05-gap.sync-conflict-20260523-130700.md"
    good: "AZL-MSG-A001-05-23-13-05-gap.md"

    NotAFile "not-a-file" Warning
    "The entry is a link, a pipe or a device, and was not opened."
    "A link can lead out of the root, and a pipe can block for ever."
    bad: "ln -s ~/notes.md AZL-MSG-A000-05-23-13-05-gap.md"
    good: "cp ~/notes.md AZL-MSG-A000-05-23-13-05-gap.md"

    Unreadable "unreadable" Error
    "The file or folder cannot be read, or the file's encoding cannot be told."
    "It may hold a consent or an objection. An encoding is only a warning on a file that a keystone \
     already rests on."
    bad: "chmod 000 coord/AZL-BOW"
    good: "chmod 755 coord/AZL-BOW"

    BeingWritten "being-written" Warning
    "A program still has the file open for writing, so it has no effect yet."
    "Half a file can say something that the whole does not. `loom watch` waits in silence."
    bad: "exec 3> AZL-MSG-A000-05-23-13-05-gap.md"
    good: "exec 3>&-"

    BackReferenceMissing "back-reference-missing" Error
    "A message or joint has no `back_reference` key."
    "Threads are rebuilt from these, so even a first message says that it answers nothing."
    bad: "topic: gap-overlap"
    good: "back_reference: null\ntopic: gap-overlap"

    BackReferenceUnresolved "back-reference-unresolved" Error
    "A reference names no file and no keystone."
    "The thread has a hole. The error ends by itself if the file arrives later."
    bad: "back_reference: AZL-MSG-A000-05-23-13-05-gap-overlpa.md"
    good: "back_reference: AZL-MSG-A000-05-23-13-05-gap-overlap.md"

    BackReferenceAmbiguous "back-reference-ambiguous" Error
    "A reference could mean several files."
    "A consent must be to one text."
    bad: "back_reference: AZL-MSG-A000-05-23-13-05-gap.md    (in two other folders)"
    good: "back_reference: coord/AZL-BOW/AZL-MSG-A000-05-23-13-05-gap.md"

    BackReferenceCycle "back-reference-cycle" Error
    "The file's references lead back to itself."
    "References are the only order that a thread has."
    bad: "the proposal cites the ACK, and the ACK cites the proposal"
    good: "the proposal has back_reference: null, and the ACK cites the proposal"

    BackReferenceOutside "back-reference-outside" Error
    "A reference leaves the root or enters the Captain's lane."
    "Other clones cannot follow it, and under `_captain/` only the inbox is open. loom does not \
     touch the path."
    bad: "back_reference: _captain/plans.md"
    good: "back_reference: docs/plans.md"

    Joint "joint" Error
    "A joint lacks a part, or claims what is not so."
    "It needs an `agreement` and a known `mode`. `parties` and `by` must match its name, \
     `supersedes` must name keystones, its name must be its own, and only the Captain can seal it."
    bad: "agreement: Gaps belong to AZL.\nratified_by: captain-seal"
    good: "agreement: Gaps belong to AZL.\nmode: course-maintenance"

    ConsentMissing "consent-missing" Error
    "A party has no file behind the joint, or its last word has an error."
    "One agent writes the joint, so its references must show that every party agreed."
    bad: "the joint cites AZL's proposal"
    good: "the joint cites BOW's ACK, which cites AZL's proposal"

    ConsentMismatch "consent-mismatch" Error
    "A party's last word stands for another sentence."
    "Sentences may differ only in white space, Unicode form, case and a final full stop."
    bad: "ACK:   agreement: Retry three times.\njoint: agreement: Retry five times."
    good: "ACK:   agreement: Retry three times.\njoint: agreement: retry three times"

    ConsentObjected "consent-objected" Error
    "A party has objected, and has not consented since."
    "No clock decides what came later: the consent must descend from the objection, or the \
     objection must be withdrawn."
    bad: "BOW's OBJECT and BOW's ACK both cite the proposal"
    good: "BOW's ACK cites the proposal and BOW's OBJECT"

    ConsentSpent "consent-spent" Error
    "The joint would supersede a keystone on a consent that was already used."
    "An old ACK must not bring back a sentence that the parties have since replaced."
    bad: "a joint with `supersedes` cites the ACK behind an earlier keystone of that line"
    good: "it cites a new proposal and a new ACK"

    ConsentSignature "consent-signature" Error
    "A consent in the name of an agent that has a key is not signed with that key, or is signed for \
     other terms."
    "Anyone can write a file in another's name. loom signs what a bound agent writes with a command, \
     and `loom sign` signs a file that it wrote by hand. On the unsigned file itself this is a warning."
    bad: "loom ack --as BOW FILE    (from a shell that is not BOW's)"
    good: "loom ack FILE    (in BOW's worktree)"

    ConsentImplicit "consent-implicit" Warning
    "A party's last word stands for no sentence."
    "The party took part, but nothing shows that it saw these words. `loom init` makes this an \
     error in a new root."
    bad: "BOW's last word is a MSG that says \"sounds fine\""
    good: "BOW's last word is an ACK of a proposal that has an `agreement`"

    JointWaiting "joint-waiting" Warning
    "A sound joint waits, and takes effect by itself when the cause is gone."
    "It waits while a file that may stop it has an error or cannot be read, while a stamped file \
     that its thread cites is missing, while a joint that it builds on awaits the Captain, while the \
     charter is missing, and while the drift guard cannot run its models."
    bad: "bow-object-A000-05-23-13-30-gap.md lies in the joint's folder"
    good: "that file is renamed BOW-OBJECT-A000-05-23-13-30-gap.md, and is answered or withdrawn"

    BaselineFork "baseline-fork" Warning
    "Two keystones are in force on the same parties and topic."
    "Agents who read different ones will act differently."
    bad: "two joints on one topic, neither descending from the other"
    good: "a third joint names both in `supersedes`"

    EditedAfterRatification "edited-after-ratification" Error
    "A joint no longer says what its row says."
    "The row is the record, and the edit has no effect."
    bad: "changing `agreement` in a ratified joint"
    good: "a new proposal, ACK and joint that supersede it"

    BodyChanged "body-changed" Warning
    "A ratified joint has changed, though not in what was agreed."
    "The row holds the hash of the text that was ratified."
    bad: "adding a paragraph to a ratified joint"
    good: "a new message that cites it"

    LedgerLine "ledger-line" Warning
    "A line of the ledger is not a row, and is skipped."
    "The other rows are served. `loom weave` sets a torn last line aside and derives its row again."
    bad: "{\"id\":\"AXM-K-0523-1341-9f2c"
    good: "one whole JSON object on each line"

    Ledger "ledger" Error
    "A row fails its digest or claims what agents cannot do, and has no effect; or a commit removes \
     or changes a row."
    "A row's id is a hash of what was agreed, and a change of direction needs the Captain's seal."
    bad: "\"mode\":\"direction-change\",\"ratified_by\":\"agents-self\""
    good: "\"mode\":\"direction-change\",\"ratified_by\":\"captain-seal\""

    Immutable "immutable" Error
    "A commit edits a sound stamped file, or deletes a standing objection, hold or void."
    "Others have answered the text as it was. Moving a file, repairing one that has a finding, and \
     changing only white space are fine."
    bad: "changing a committed proposal's `agreement`"
    good: "a new proposal that cites it"

    Unwoven "unwoven" Warning
    "A commit brings a sound joint without its row or its notice."
    "Every clone derives the same one, but until then `loom query` there does not show it."
    bad: "git add coord && git commit"
    good: "loom weave && git add coord keystones captain_inbox && git commit"

    Authority "authority" Error
    "A seal, void or withdrawal decides nothing, or is not its author's to make."
    "The Captain seals and voids in the inbox, citing the notice or the id. Of the agents, a \
     validator may SEAL, and an auditor or validator VOID; another's VOID acts as a HOLD. An agent withdraws only its own files, and joints that have no row."
    bad: "coord/AZL-BOW/AZL-SEAL-A000-05-23-14-00-gap.md"
    good: "loom seal 9f2c41d7ab"

    SealSignature "seal-signature" Error
    "A seal, a void or a sealed row has no signature that counts."
    "Agents can write to the inbox and the ledger. The signature must be by a key that the Captain \
     has enrolled, for this verdict, digest, text of the joint, and conditions or reason."
    bad: "loom seal 9f2c41d7ab"
    good: "loom seal 9f2c41d7ab --key ~/.config/loom/captain_key"

    Charter "charter" Error
    "The charter is missing, or is not the one that the Captain signed; or an edit would loosen it."
    "The charter says who may seal, which keys the agents have, and which settings protect the root. \
     An edit that loosens it has no effect until the Captain seals it; that is a warning, and an error \
     in a commit."
    bad: "emptying loom.yaml, or deleting loom-charter.jsonl"
    good: "editing loom.yaml, then `loom inbox` and `loom seal ID`"

    FrameCritical "frame-critical" Error
    "Critical work does not name its risk, its rollback and an observation."
    "A joint is critical if it or its proposal says `intensity: critical`, or its topic matches \
     `high_stakes:` in loom.yaml. Either file may supply the three."
    bad: "intensity: critical\nevidence: [\"INT: it should be fine\"]"
    good: "intensity: critical\nrisk: Orders are lost.\nrollback: Restore the snapshot.\n\
           evidence: [\"OBS: the rehearsal passed\"]"

    FrameGoal "frame-goal" Warning
    "A `goal` lacks its outcome, scope, verification or next step."
    "Without all four, nobody can tell when the work is done."
    bad: "goal: {outcome: faster uploads}"
    good: "goal: {outcome: faster uploads, scope: the client, verification: p99 under 2 s, next: profile}"

    FrameBlocking "frame-blocking" Error
    "A joint, or the proposal that it stands for, has an open item that is Blocking."
    "The other labels are Deferred, which goes into the row, Out-of-scope and Informational."
    bad: "open_items: [\"Blocking: no backup yet\"]"
    good: "open_items: [\"Deferred: rename the table\"]"

    FrameSelfAccept "frame-self-accept" Error
    "Every party to a joint is a delegate."
    "A delegate, marked by `delegate_of` in the roster, gives evidence and does not accept it."
    bad: "SUB1-SUB2-COORD-…, both with delegate_of: AZL"
    good: "AZL-SUB1-COORD-…"

    FrameLoop "frame-loop" Warning
    "Each party has repeated itself twice in a row."
    "Their last files bring no new agreement, evidence, attachment or body text. On critical work \
     the Captain gets one note."
    bad: "\"Ship it.\" \"No.\" \"Ship it.\" \"No.\" \"Ship it.\" \"No.\""
    good: "the last \"No.\" comes with the log that shows why"

    FrameDeescalation "frame-deescalation" Warning
    "A file states a lower `intensity` than its thread had, and no `reason`."
    "Lowering it drops the need for risk, rollback and evidence."
    bad: "intensity: lite"
    good: "intensity: lite\nreason: The migration is done."

    DriftUnstated "drift-unstated" Error
    "A joint that calls itself course maintenance changes the words of a keystone, and does not say why."
    "The drift guard compares it with the keystone that it would supersede and the others on its topic. \
     With models it also looks for a contradiction on other topics. `revises:` on the joint or its proposal gives the reason."
    bad: "agreement: Never retry an upload.    (in force: Retry a failed upload three times.)"
    good: "agreement: Never retry an upload.\nrevises: Retries made duplicate orders."

    Bounds "bounds" Error
    "An agreement's `paths`, `forbid` or `lock` cannot bind the code."
    "A glob or a pattern must be sound and within its limits, no pattern may match every line, and \
     `forbid` and `lock` need `paths`."
    bad: "paths: [src/]\nforbid: ['float(']"
    good: "paths: [src/]\nforbid: ['float\\(']"

    Forbidden "forbidden" Error
    "A change adds a line that a keystone forbids in that file."
    "`loom check` and the commit hook report it. Lines that were there may stay, be indented anew, or \
     go along when their file is renamed."
    bad: "let total: f64 = 0.0;    (in force, with forbid: f64)"
    good: "let total: i64 = 0;"

    Locked "locked" Error
    "A change touches a locked file, and the Captain has not permitted that content."
    "To add, edit, rename or delete such a file is a change, and so is a new mode or a link in its \
     place. `loom permit` asks the Captain."
    bad: "git commit api/schema.json"
    good: "loom permit api/schema.json \"Adds a field.\", the Captain's seal, then the commit"

    Claimed "claimed" Warning
    "A change touches a file that another agent has claimed."
    "Two agents at work on one file undo each other. `loom claims` shows who holds what."
    bad: "editing src/pay.rs while BOW holds src/"
    good: "waiting for BOW's `loom release`"

    Hygiene "hygiene" Warning
    "A thread is settled, or has been idle for 30 days, and could be pruned."
    "Only `loom validate --hygiene` reports it, and loom removes nothing."
    bad: "a thread whose joint is a keystone, with nothing open"
    good: "that thread deleted; the row and its receipt remain"

    Vault "vault" Error
    "A receipt, a row or a file that a row rests on is not as it was recorded."
    "`loom verify` reports it. Receipts carry the hashes of those files, of the row, and of the \
     receipts before them."
    bad: "deleting a line of receipts.jsonl"
    good: "merging two clones' receipts.jsonl by union"

    Signal "signal" Error
    "A SIGNAL file is not in the form of a signal."
    "Its pass halts, and the report says the same."
    bad: "\"select\": [\"periodicty\"]"
    good: "\"select\": [\"periodicity\"]"
}
