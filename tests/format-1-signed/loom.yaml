captain:
  allowed_signers: allowed_signers
