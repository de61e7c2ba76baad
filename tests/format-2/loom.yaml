agents:
  AZL: {}
  BOW: {}
  CAT: {}

# The drift guard asks for a reason when a keystone's words change, and holds a joint that adds
# tools. `loom drift setup` adds models, which find contradictions between topics.
drift:

rules:
  # Each party must have stated the sentence, or ACKed a file that does.
  consent-implicit: error

captain:
  allowed_signers: allowed_signers
