version: "2"

linters:
  default: standard
  enable:
    - copyloopvar
    - depguard
    - errorlint
    - gocritic
    - intrange
    - misspell
    - modernize
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usetesting

  settings:
    # Imports run cmd -> server -> storage -> bitmap.
    depguard:
      rules:
        cmd:
          files: ["**/cmd/bitroll/*.go", "!$test"]
          deny:
            - pkg: github.com/bitroll/bitroll/bitmap
              desc: the binary is a thin user of the server package
        storage:
          files: ["**/storage/**"]
          deny:
            - pkg: github.com/bitroll/bitroll/server
              desc: storage lies below server
        bitmap:
          files: ["**/bitmap/**", "**/internal/piece/**", "**/internal/{set,sequence,hash,zset}/**"]
          deny:
            - pkg: github.com/bitroll/bitroll/server
              desc: bitmap lies below server
            - pkg: github.com/bitroll/bitroll/storage
              desc: bitmap lies below storage
        bitmap-is-pure:
          files: ["**/bitmap/**", "**/internal/piece/**", "**/internal/{set,sequence,hash,zset}/**", "!$test"]
          deny:
            - pkg: os
              desc: bitmap does no I/O
            - pkg: net
              desc: bitmap does no I/O
            - pkg: syscall
              desc: bitmap does no I/O
        types:
          files: ["**/storage/value/**", "**/storage/types/*/**"]
          deny:
            - pkg: github.com/bitroll/bitroll/storage/internal
              desc: a type touches only the keys that it is handed
        engine:
          files: ["**/server/internal/engine/**", "!$test"]
          deny:
            - pkg: github.com/bitroll/bitroll/server/internal/commands
              desc: the engine knows no command family
            - pkg: github.com/bitroll/bitroll/server/internal/conn
              desc: the engine lies below transport
            - pkg: net
              desc: the engine touches no socket
        families:
          files: ["**/server/internal/commands/*/**", "!**/commandtest/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/bitroll/bitroll/server/internal/commands/internal
          deny:
            - pkg: github.com/bitroll/bitroll/server/internal/commands
              desc: what families share lies in commands/internal
            - pkg: github.com/bitroll/bitroll/server/internal/conn
              desc: a handler knows its session, not the transport
        conn:
          files: ["**/server/internal/conn/**", "!$test"]
          deny:
            - pkg: github.com/bitroll/bitroll/server/internal/commands
              desc: transport knows no command
            - pkg: github.com/bitroll/bitroll/storage
              desc: transport reaches the store only through a session
        bbolt:
          files: ["!**/storage/internal/disk/**"]
          deny:
            - pkg: go.etcd.io/bbolt
              desc: only storage/internal/disk knows the file's layout
    nolintlint:
      require-explanation: true
      require-specific: true

  exclusions:
    presets:
      - comments
      - std-error-handling

formatters:
  enable:
    - gofmt
    - goimports
  settings:
    goimports:
      local-prefixes:
        - github.com/bitroll/bitroll

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
