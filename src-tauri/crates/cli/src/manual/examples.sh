# The examples in the help, the man page and docs/commands.md. Each goes to the command that it names.
# tests/test_examples.py runs them in this order, with a real id for each word in capitals.
# The help wraps a line of more than 98 characters.

taffrail demo --no-wait
taffrail setup
taffrail setup --status-line
taffrail setup --agent codex
taffrail agents
taffrail uninstall --agent codex
taffrail doctor
taffrail status
taffrail off
taffrail on

taffrail memory add 'The API listens on port 8080.'
taffrail memory add 'Prefer small commits.' --type preference --user --pin
echo '[{"type": "procedural", "content": "Deploy with make."}]' | taffrail memory add-batch -
taffrail memory list --type procedural
taffrail memory search 'API port'
taffrail memory search 'why did the deploy fail' --deep --context 2
taffrail memory get MEMORY
taffrail memory update MEMORY --tag api --importance 0.9
taffrail memory relate MEMORY OTHER depends_on
taffrail memory graph MEMORY --depth 2
taffrail memory history 'API port'
taffrail memory profile
taffrail memory share MEMORY
taffrail memory share MEMORY --undo
taffrail memory team
taffrail memory merge MEMORY OTHER
taffrail memory forget MEMORY
taffrail memory restore FORGOTTEN
taffrail memory revert MEMORY
taffrail memory review
taffrail memory health
taffrail memory maintain
taffrail memory derive
taffrail memory recalls --limit 3
taffrail memory layers
taffrail memory set-overview README.md
taffrail memory show overview
taffrail ingest transcript.jsonl
taffrail backfill --dry-run
taffrail backfill
taffrail export --output shop.jsonl
taffrail export --receipts --format csv --output receipts.csv
taffrail import
taffrail import jsonl shop.jsonl --dry-run
taffrail databases list
taffrail databases watch shop_dev
taffrail databases unwatch shop_dev
taffrail sync init ~/Dropbox/Taffrail
taffrail sync now
taffrail sync status
taffrail sync remove
taffrail sync add
taffrail sync set --conversations true
taffrail sync leave
taffrail sync join ~/Dropbox/Taffrail < sync-key.txt
taffrail backup ~/taffrail.tar
taffrail memory purge --text 'port 8080' --dry-run
taffrail memory purge --text 'port 8080' --all-projects --checkpoints --yes
taffrail memory clear --before 2025-12-31 --yes
taffrail restore ~/taffrail.tar
taffrail capture pause
taffrail capture resume

taffrail simulate 'git reset --hard' --prompt 'fix the header'
taffrail simulate --tool Write --input '{"file_path": ".env", "content": ""}'
taffrail approvals list
taffrail approvals watch
taffrail approvals explain REQUEST
taffrail approvals approve REQUEST
taffrail approvals deny REQUEST --reason 'Keep my edits'
taffrail approvals edit REQUEST --command 'git stash'
taffrail approvals always REQUEST --yes
taffrail approvals drop-order REQUEST
taffrail approvals grants
taffrail approvals revoke GRANT
taffrail undo
taffrail undo --turn
taffrail undo --to 10m --file notes
taffrail undo RECEIPT --yes
taffrail timeline
taffrail versions notes/ideas.md
taffrail versions notes/ideas.md --output ideas-before.md
taffrail orders add 'never push to main'
taffrail orders list
taffrail orders suggest
taffrail orders confirm ORDER
taffrail orders remove ORDER
taffrail receipts list --severity high
taffrail receipts show RECEIPT
taffrail receipts verify
taffrail receipts export --format markdown --output receipts.md
taffrail stats --since 2026-01-01
taffrail audit
taffrail debug RECEIPT
taffrail check
taffrail trust on --minutes 30
taffrail trust status
taffrail trust off
taffrail away on
taffrail away off

taffrail doc new plan 'Speed up login'
taffrail doc new ticket 'Cache sessions' --plan P001 --verify 'npm test'
taffrail doc list --kind ticket
taffrail doc show P001
taffrail doc add P001 'Sessions are read twice for each request.'
taffrail doc set P001_T001 in-progress
taffrail doc check P001_T001 --verify 'git diff --check'
taffrail doc verify P001
taffrail doc share
taffrail workflow start regressing 'Halve the login time' --cycles 3
taffrail workflow status
taffrail workflow advance --anchor 'Under 200 ms' --anchor 'No new service' --anchor 'Same API'
taffrail workflow stop --reason 'Fast enough'
taffrail lesson add --problem 'Edited a migration' --rule 'Add one' --example 'Add 0002.sql'
taffrail lesson list
taffrail rules show
taffrail rules sync
taffrail halt
taffrail release

taffrail projects list
taffrail projects rename 'Web shop'
taffrail projects link 'Web shop' ~/Documents
taffrail projects merge SPARE --yes
taffrail projects remove SPARE --yes

taffrail config show
taffrail config get thresholds.HIGH
taffrail config set preset strict
taffrail config unset preset
taffrail config path
taffrail config schema config
taffrail config trust-repo
taffrail config set-key < key.txt
taffrail engine stop
taffrail engine start
taffrail engine wait
taffrail engine status --json
taffrail engine run
taffrail plugin path
taffrail mcp --project ~/shop
taffrail statusline < /dev/null
source <(taffrail completions bash)
taffrail completions fish > ~/.config/fish/completions/taffrail.fish
taffrail man > taffrail.1
taffrail uninstall
