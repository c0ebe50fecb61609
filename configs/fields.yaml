# dd-agents fields run configs/fields.yaml --dry-run
# Relative paths start at this file's folder. docs/fields.md describes every key.
fields_task:
  source: ../examples/room
  pattern: "*.pdf"

  # A description is the model's instruction. The order is that of the table's columns.
  fields:
    - name: counterparty
      description: The full legal name of the other party to the agreement.
    - name: effective_date
      description: The date on which the agreement takes effect, as YYYY-MM-DD.
    - name: amount
      description: The price, fee or rent, with its currency.
    - name: change_of_control
      description: The sentence that says what happens on a change of control.

  # Ollama keeps the pages on this machine. The providers openai and anthropic take
  # their keys from OPENAI_API_KEY and ANTHROPIC_API_KEY.
  model:
    provider: ollama
    name: qwen2.5vl:7b
    base_url: http://127.0.0.1:11434

  target:
    warehouse: ../dd-out/warehouse
    table: deal.legal.contracts
    mode: append

  archive: true
  max_pages: 500

extraction:
  ocr_languages: auto

output:
  path: ../dd-out
