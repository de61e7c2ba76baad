agents:
  AZL: {}
  BOW: {}

rules:
  # Each party must have stated the sentence, or ACKed a file that does.
  consent-implicit: error

# This root is a demo, so a seal needs no key here, and is shown as unsigned.
captain: {unsigned: true}
