// The shapes of the API's JSON, and of a view.

/**
 * @template T
 * @typedef {{total: number, items: T[]}} Page
 */

/**
 * @typedef {object} View
 * @property {HTMLElement} element
 * @property {() => Promise<void>} refresh Fetches again, and keeps focus and typed text.
 * @property {() => void} [redraw] An answer has been sent, has arrived or has failed.
 * @property {Record<string, () => void>} [keys]
 */

/**
 * @typedef {object} Summary
 * @property {string} name
 * @property {string[]} origins
 * @property {string[]} passkey_origins
 * @property {number} pending
 * @property {"trust" | "key" | "passkey" | "read-only"} signing
 * @property {string | null} read_only
 * @property {string | null} warning
 */

/**
 * @typedef {object} Frame
 * @property {string} [intensity]
 * @property {string[]} [goal]
 * @property {string} [risk]
 * @property {string} [rollback]
 * @property {string[]} [evidence]
 * @property {string[]} [open_items]
 * @property {string[]} [tools]
 * @property {string} [revises]
 */

/**
 * @typedef {object} Item
 * @property {string | null} id
 * @property {string} path
 * @property {string | null} source_ref
 * @property {string | null} agreement
 * @property {string} reason
 * @property {string[]} reasons
 * @property {"decision" | "stalled" | "permit" | "note" | "stuck"} kind
 * @property {string[]} waiting
 * @property {string} since
 * @property {{id: string, agreement: string | null, conditions: string | null}[]} replaces
 * @property {string | null} text
 * @property {string | null} beside
 * @property {string[]} notes
 * @property {string[]} attachments
 * @property {string | null} verdict
 * @property {string[]} endorsed_by
 * @property {Frame} frame
 * @property {string | null} drift
 * @property {string[]} missing
 * @property {string | null} diff
 * @property {string} topic
 * @property {string | null} digest
 * @property {string | null} shown
 * @property {boolean} charter
 * @property {string[]} changes
 * @property {string[]} signed_by
 * @property {Objection[]} objections
 * @property {{action: string, id: string, agreement: string, reason: string | null, at: string | null}[]} history
 * @property {string} captain_html
 * @property {string | null} html
 */

/**
 * @typedef {object} Thread
 * @property {string} path
 * @property {string} topic
 * @property {string[]} agents
 * @property {number} files
 * @property {string[]} awaiting
 * @property {string | null} reason
 * @property {string} last
 * @property {string | null} state
 * @property {string | null} agreement
 */

/**
 * @typedef {object} Knot One file of a thread.
 * @property {string} path
 * @property {string[]} parents
 * @property {string[]} from
 * @property {string} stamped_at
 * @property {string | null} agreement
 * @property {string | null} id
 * @property {string | null} state
 * @property {string | null} words
 * @property {string | null} beside
 * @property {string | null} to
 * @property {string | null} fault
 * @property {string[]} awaiting
 * @property {string[]} attachments
 * @property {boolean} pruned
 * @property {string | null} topic
 * @property {string} role
 * @property {string | null} html
 */

/**
 * @typedef {object} Row
 * @property {string} id
 * @property {string} stamped_at
 * @property {string[]} parties
 * @property {string} agreement
 * @property {string} mode
 * @property {string} ratified_by
 * @property {string[]} signed_by
 * @property {string} [proof]
 * @property {string} topic
 * @property {boolean} in_force
 * @property {string} standing
 * @property {string} [conditions]
 * @property {string | null} dated
 * @property {Objection[]} objections
 * @property {string} [reason]
 * @property {string[]} [tools]
 * @property {string[]} [deferred]
 */

/**
 * @typedef {object} Step
 * @property {string | null} timestamp
 * @property {string | null} reasoning
 * @property {string} result
 * @property {string[]} from
 * @property {string} path
 * @property {Frame | null} frame
 * @property {boolean} withdrawn
 * @property {boolean} pruned
 */

/**
 * @typedef {object} Replay
 * @property {string} id
 * @property {{original_prompt: string}} prompt_input
 * @property {Step[]} tool_call_chain
 * @property {{verdict: string, standing: string, conditions: string | null}} final_decision
 * @property {{reason: string} | null} drift
 * @property {string | null} signature
 * @property {string[]} signed_by
 * @property {{type: string, timestamp: string, hash: string, reason: string | null}[]} receipts
 */

/**
 * @typedef {object} Signal
 * @property {string} path
 * @property {string} topic
 * @property {string[]} from
 * @property {string} stamped_at
 * @property {string | null} status
 * @property {string | null} summary
 * @property {string | null} report
 * @property {string[]} plots
 */

/** @typedef {{from: string | null, words: string | null, path: string}} Objection */
/** @typedef {{digest: string, then_in_force: Row[]}} Revoking */
/** @typedef {{now_in_force?: {id: string, agreement: string}[]}} Decision */

/**
 * @typedef {object} Line One line of the digest.
 * @property {string} kind
 * @property {string | null} id
 * @property {string} path
 * @property {string[]} agents
 * @property {string | null} agreement
 * @property {Item["replaces"]} replaces
 * @property {string | null} reason
 * @property {boolean} sealed
 */

export {};
