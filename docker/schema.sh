#!/bin/sh
# Creates Temporal's two databases, or brings them up to this version. It runs at every start.
set -eu

migrate() {
  sql="temporal-sql-tool --plugin postgres12 --ep postgres --port 5432 --user temporal --database $1"
  $sql create-database
  $sql setup-schema --version 0.0
  $sql update-schema --schema-dir "/etc/temporal/schema/postgresql/v12/$2/versioned"
}

migrate temporal temporal
migrate temporal_visibility visibility
