#!/bin/sh
# Makes backlog/ in an empty folder. The one here was made by Backlog.md 1.52.0 (backlog.md on npm).
set -eu
backlog init "Garden shop" --defaults --no-git --integration-mode none
backlog task create "Checkout: take card payments" -d 'Customers pay by card.

## Why
Cash only loses sales.' -a @codex -l payments,web --priority high --type feature --due-date 2027-02-03 --ac "A test card is accepted" --ac "A declined card shows the reason" --ref https://example.com/payments --dod "Docs are updated"
backlog task create "Choose a payment provider" -p 1 -s Done --priority low --type spike --final-summary "The cheaper one won."
backlog task create "Send receipts" --dep 1,1.1 -a @claude-code,@codex -s "In Progress" --priority medium --plan "1. Template" --notes "The template is half done." -l "good first issue"
backlog milestone add "Spring opening"
backlog task create "Fix the total's rounding" --type bug -m "Spring opening"
backlog task create "Sell seeds by weight"
backlog task create "Open the shop" -s Done
backlog task create "Gift cards" --draft
backlog task edit 1 --check-ac 1 --dep 3 --comment "Start with the sandbox." --comment-author @codex
backlog task archive 4
backlog task complete 5
backlog doc create "Shop layout"
backlog decision create "Use SQLite"
