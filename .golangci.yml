version: "2"
linters:
  default: standard
  enable:
    - errorlint
    - misspell
    - nilerr
    - revive
    - unconvert
    - unparam
  settings:
    misspell:
      locale: ""
    revive:
      rules:
        - name: exported
        - name: package-comments
        - name: context-as-argument
        - name: error-return
        - name: error-strings
        - name: indent-error-flow
        - name: receiver-naming
        - name: var-naming
  exclusions:
    presets:
      - std-error-handling
formatters:
  enable:
    - gofmt
