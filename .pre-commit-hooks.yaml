# loom reads git's index itself: the framework passes no deleted files, and a deletion can break a
# thread.
- id: loom
  name: loom
  description: Refuse a commit that breaks a keystone or a thread, edits a stamped file or changes the ledger's past
  entry: loom validate --staged
  language: rust
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit]
  minimum_pre_commit_version: 3.2.0
- id: loom-system
  name: loom
  description: The same check, by the loom that is on the PATH
  entry: loom validate --staged
  language: system
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit]
  minimum_pre_commit_version: 3.2.0
