openapi: 3.0.3
info:
  title: drover
  version: "1"
  description: >
    The API of `drover daemon`. A pattern, a view's name and a file's path contain slashes, which may be sent as they
    are or as %2F. A request's body has at most 8 MiB.
  license: {name: Apache-2.0}
servers:
  - url: http://127.0.0.1:20698
security:
  - token: []

paths:
  /healthz:
    get:
      summary: Whether the daemon can build
      security: []
      responses:
        "200": {description: It can.}
        "503": {description: "Its last pass could not run, as on a full disk."}
  /metrics:
    get:
      summary: Counters for Prometheus
      responses:
        "200": {description: Prometheus' text format., content: {text/plain: {schema: {type: string}}}}
        default: {$ref: "#/components/responses/Failure"}
  /api/openapi.yaml:
    get:
      summary: This file
      responses:
        "200": {description: OpenAPI., content: {application/yaml: {schema: {type: string}}}}
        default: {$ref: "#/components/responses/Failure"}
  /api/status:
    get:
      summary: The daemon's own state
      responses:
        "200":
          description: "`problems` are the mistakes that keep new definitions from use."
          content:
            application/json:
              schema:
                properties:
                  project: {type: string}
                  environment: {type: string}
                  ready: {type: boolean, description: The first plan has been made.}
                  counts: {$ref: "#/components/schemas/Counts"}
                  paused: {$ref: "#/components/schemas/Names"}
                  problems: {type: array, items: {$ref: "#/components/schemas/Diagnostic"}}
                  trouble: {type: string, description: "Why the last pass could not run, or empty."}
        default: {$ref: "#/components/responses/Failure"}
  /api/events:
    get:
      summary: Changes, as server-sent events
      responses:
        "200":
          description: >
            Each event's data is {"views": [Partition..], "complete": BOOLEAN}. Without `complete`, as in the first
            event, more has changed than is listed: fetch what you need again. At most five come in a second.
          content: {text/event-stream: {schema: {type: string}}}
        default: {$ref: "#/components/responses/Failure"}

  /api/views:
    get:
      summary: The status of every partition
      parameters:
        - $ref: "#/components/parameters/status"
        - $ref: "#/components/parameters/order"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/offset"
      responses:
        "200": {$ref: "#/components/responses/Partitions"}
        default: {$ref: "#/components/responses/Failure"}
  /api/views/{pattern}:
    get:
      summary: The status of the matching partitions
      description: Without a limit, all of them.
      parameters:
        - $ref: "#/components/parameters/pattern"
        - $ref: "#/components/parameters/status"
        - $ref: "#/components/parameters/order"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/offset"
      responses:
        "200": {$ref: "#/components/responses/Partitions"}
        default: {$ref: "#/components/responses/Failure"}
  /api/graph:
    get:
      summary: Every view, with what it reads
      responses:
        "200":
          description: A view's `status` is that of its partitions most in need of attention.
          content:
            application/json:
              schema:
                properties:
                  views:
                    type: array
                    items:
                      properties:
                        name: {type: string}
                        description: {type: string}
                        kind: {type: string, enum: [pig, sql, shell, copy, output, source, table]}
                        status: {$ref: "#/components/schemas/Status"}
                        counts: {$ref: "#/components/schemas/Counts"}
                        dependsOn: {$ref: "#/components/schemas/Names"}
                        paused: {type: boolean}
        default: {$ref: "#/components/responses/Failure"}
  /api/definitions/{view}:
    get:
      summary: A view's table, parameters, fields and files
      parameters: [$ref: "#/components/parameters/view"]
      responses:
        "200":
          description: The script comes first in `files`.
          content:
            application/json:
              schema:
                properties:
                  name: {type: string}
                  table: {type: string}
                  location: {type: string}
                  files: {$ref: "#/components/schemas/Names"}
                  parameters: {$ref: "#/components/schemas/Fields"}
                  fields: {$ref: "#/components/schemas/Fields"}
        default: {$ref: "#/components/responses/Failure"}
  /api/calendar/{view}:
    get:
      summary: One year of a view's partitions, by day or month
      parameters:
        - $ref: "#/components/parameters/view"
        - {name: year, in: query, description: "By default, the latest.", schema: {type: string}}
      responses:
        "200":
          description: The periods that have partitions.
          content:
            application/json:
              schema:
                properties:
                  parameter: {type: string}
                  years: {$ref: "#/components/schemas/Names"}
                  year: {type: string}
                  periods:
                    type: array
                    items:
                      properties:
                        period: {type: string}
                        status: {$ref: "#/components/schemas/Status"}
                        counts: {$ref: "#/components/schemas/Counts"}
        default: {$ref: "#/components/responses/Failure"}
  /api/history/{pattern}:
    get:
      summary: What happened, the newest first
      description: By default 100 entries, and at most 1,000.
      parameters:
        - $ref: "#/components/parameters/pattern"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/offset"
      responses:
        "200": {$ref: "#/components/responses/Runs"}
        default: {$ref: "#/components/responses/Failure"}
  /api/logs/{partition}:
    get:
      summary: The log of the running or latest attempt
      parameters: [$ref: "#/components/parameters/partition"]
      responses:
        "200":
          description: "Of a long log, the start and the end."
          content:
            application/json:
              schema:
                properties: {text: {type: string}}
        default: {$ref: "#/components/responses/Failure"}
  /api/changes/{partition}:
    get:
      summary: The script that built the data, and the script now
      parameters: [$ref: "#/components/parameters/partition"]
      responses:
        "200":
          description: "`built` is empty without data."
          content: {application/json: {schema: {properties: {built: {type: string}, current: {type: string}}}}}
        default: {$ref: "#/components/responses/Failure"}
  /api/rows/{pattern}:
    get:
      summary: The published rows of one view
      description: By default 100, and at most 10,000.
      parameters:
        - $ref: "#/components/parameters/pattern"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/offset"
      responses:
        "200": {description: A page of rows., content: {application/json: {schema: {$ref: "#/components/schemas/Rows"}}}}
        default: {$ref: "#/components/responses/Failure"}
  /api/lineage/{view}:
    get:
      summary: Column lineage of a view, of what it comes from, and of what comes from it
      parameters: [$ref: "#/components/parameters/view"]
      responses:
        "200":
          description: "`notes` say where the trail ends early."
          content:
            application/json:
              schema:
                properties:
                  columns:
                    type: array
                    items:
                      allOf:
                        - $ref: "#/components/schemas/Column"
                        - properties: {from: {type: array, items: {$ref: "#/components/schemas/Column"}}}
                  notes: {$ref: "#/components/schemas/Names"}
        default: {$ref: "#/components/responses/Failure"}

  /api/materialize/{pattern}:
    post:
      summary: Bring partitions, and what they need, up to date
      description: Hanging up does not cancel the build.
      parameters:
        - $ref: "#/components/parameters/pattern"
        - {name: force, in: query, schema: {type: boolean, default: false}}
        - {name: wait, in: query, description: "If false, answer at once with the plan.", schema: {type: boolean, default: true}}
      responses:
        "200": {$ref: "#/components/responses/Partitions"}
        "202": {$ref: "#/components/responses/Partitions"}
        default: {$ref: "#/components/responses/Failure"}
  /api/invalidate/{pattern}:
    post:
      summary: Mark partitions as stale
      parameters: [$ref: "#/components/parameters/pattern"]
      responses:
        "200": {$ref: "#/components/responses/Partitions"}
        default: {$ref: "#/components/responses/Failure"}
  /api/rollback/{pattern}:
    post:
      summary: Return partitions to their previous data
      parameters: [$ref: "#/components/parameters/pattern"]
      responses:
        "200": {$ref: "#/components/responses/Partitions"}
        default: {$ref: "#/components/responses/Failure"}
  /api/cancel/{pattern}:
    post:
      summary: Stop partitions that are running or about to
      parameters: [$ref: "#/components/parameters/pattern"]
      responses:
        "200": {description: How many., content: {application/json: {schema: {properties: {cancelled: {type: integer}}}}}}
        default: {$ref: "#/components/responses/Failure"}
  /api/pause/{pattern}:
    post:
      summary: Build these partitions only on request
      parameters: [$ref: "#/components/parameters/pattern"]
      responses:
        "200": {$ref: "#/components/responses/Paused"}
        default: {$ref: "#/components/responses/Failure"}
  /api/resume/{pattern}:
    post:
      summary: End the pauses that lie within the pattern
      parameters: [$ref: "#/components/parameters/pattern"]
      responses:
        "200": {$ref: "#/components/responses/Paused"}
        default: {$ref: "#/components/responses/Failure"}

  /api/tables:
    get:
      summary: Every table's fields
      responses:
        "200":
          description: Partition fields come last.
          content:
            application/json:
              schema:
                properties:
                  tables: {type: array, items: {$ref: "#/components/schemas/NamedFields"}}
        default: {$ref: "#/components/responses/Failure"}
  /api/editor/check:
    post:
      summary: A script's mistakes, schemas and plan
      description: It reads no rows and runs no commands.
      requestBody: {$ref: "#/components/requestBodies/Script"}
      responses:
        "200":
          description: A step's `inputs` are positions in `plan`.
          content:
            application/json:
              schema:
                properties:
                  diagnostics: {type: array, items: {$ref: "#/components/schemas/Diagnostic"}}
                  aliases: {type: array, items: {$ref: "#/components/schemas/NamedFields"}}
                  plan:
                    type: array
                    items:
                      properties: {title: {type: string}, detail: {type: string}, inputs: {type: array, items: {type: integer}}}
        default: {$ref: "#/components/responses/Failure"}
  /api/editor/illustrate:
    post:
      summary: A few real rows at each step towards an alias of a Pig script
      requestBody: {$ref: "#/components/requestBodies/Script"}
      responses:
        "200":
          description: The steps in order.
          content:
            application/json:
              schema:
                properties:
                  steps:
                    type: array
                    items: {allOf: [$ref: "#/components/schemas/Rows", properties: {alias: {type: string}}]}
        default: {$ref: "#/components/responses/Failure"}
  /api/editor/run:
    post:
      summary: Run a script
      description: Hanging up cancels it.
      requestBody: {$ref: "#/components/requestBodies/Script"}
      responses:
        "200":
          description: A line of JSON for each event. The last has `done`, and `error` if the script failed.
          content:
            application/x-ndjson:
              schema:
                properties:
                  progress: {type: number, minimum: 0, maximum: 1}
                  log: {type: string}
                  result: {$ref: "#/components/schemas/Rows"}
                  done: {type: boolean}
                  error: {type: string}
                  detail: {type: string}
        default: {$ref: "#/components/responses/Failure"}
  /api/editor/history:
    get:
      summary: The last 100 scripts that were run
      responses:
        "200": {$ref: "#/components/responses/Runs"}
        default: {$ref: "#/components/responses/Failure"}
  /api/files:
    get:
      summary: The saved scripts, which are in scripts/
      responses:
        "200":
          description: Paths from the project root.
          content: {application/json: {schema: {properties: {files: {$ref: "#/components/schemas/Names"}}}}}
        default: {$ref: "#/components/responses/Failure"}
  /api/files/{path}:
    parameters:
      - {name: path, in: path, required: true, description: A script or definition in views/ or scripts/., schema: {type: string}}
    get:
      summary: Read a file
      responses:
        "200": {description: The file., content: {application/json: {schema: {$ref: "#/components/schemas/File"}}}}
        default: {$ref: "#/components/responses/Failure"}
    put:
      summary: Write a file
      description: Send the `version` that you read, or none for a new file. Any other gets 409.
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/File"}}}}
      responses:
        "200": {description: The file as saved., content: {application/json: {schema: {$ref: "#/components/schemas/File"}}}}
        default: {$ref: "#/components/responses/Failure"}

  /api/uploads/{name}:
    put:
      summary: Upload a file, or the piece of it at the byte `offset`
      description: Up to 16 GiB. The name's ending tells its format and compression.
      parameters:
        - {name: name, in: path, required: true, schema: {type: string, pattern: '^[\w-][\w.-]*$'}}
        - $ref: "#/components/parameters/offset"
      requestBody: {required: true, content: {application/octet-stream: {schema: {type: string, format: binary}}}}
      responses:
        "200":
          description: Its size so far.
          content: {application/json: {schema: {properties: {upload: {type: string}, size: {type: integer}}}}}
        default: {$ref: "#/components/responses/Failure"}
  /api/import/preview:
    post:
      summary: How an upload would be read
      requestBody: {$ref: "#/components/requestBodies/Import"}
      responses:
        "200":
          description: Its first rows, and what was left out or respelled.
          content:
            application/json:
              schema:
                allOf:
                  - $ref: "#/components/schemas/Rows"
                  - properties: {rowCount: {type: integer}, notes: {$ref: "#/components/schemas/Names"}}
        default: {$ref: "#/components/responses/Failure"}
  /api/import:
    post:
      summary: Make a table of an upload
      requestBody: {$ref: "#/components/requestBodies/Import"}
      responses:
        "200": {description: The new view., content: {application/json: {schema: {properties: {view: {type: string}}}}}}
        default: {$ref: "#/components/responses/Failure"}

components:
  securitySchemes:
    token: {type: http, scheme: bearer}

  parameters:
    pattern: {name: pattern, in: path, required: true, schema: {type: string}, example: stage/compressed/2024-01-01..2024-01-31}
    view: {name: view, in: path, required: true, schema: {type: string}, example: stage/compressed}
    partition: {name: partition, in: path, required: true, schema: {type: string}, example: stage/compressed/2024-01-31}
    status: {name: status, in: query, description: "Only these, separated by commas.", schema: {type: string}}
    order: {name: order, in: query, description: Of each view's partitions., schema: {type: string, enum: [asc, desc]}}
    limit: {name: limit, in: query, schema: {type: integer, minimum: 0}}
    offset: {name: offset, in: query, schema: {type: integer, minimum: 0}}

  requestBodies:
    Script:
      required: true
      content:
        application/json:
          schema:
            required: [language, text]
            properties:
              language: {type: string, enum: [pig, sql]}
              text: {type: string}
              file: {type: string, description: "Its file. A view's script is checked with that view's parameters."}
              alias: {type: string, description: "To illustrate; by default, the last."}
              limit: {type: integer, default: 1000, maximum: 100000, description: Rows to send of each result.}
    Import:
      required: true
      content:
        application/json:
          schema:
            required: [upload]
            properties:
              upload: {type: string}
              table: {type: string, example: chicago.tickets}
              description: {type: string}
              columns: {$ref: "#/components/schemas/Fields"}
              delimiter: {type: string}
              header: {type: boolean}
              decimalMark: {type: string, enum: [".", ","]}
              encoding: {type: string, description: "As iconv names it; by default, UTF-8."}
              dateOrder: {type: string, enum: [dayFirst, monthFirst]}

  responses:
    Failure:
      description: >
        400: a mistake in the request or a script. 401: no valid token. 403: a foreign Host or Origin, or a file that is
        not served. 404, 405, 409. 413, 429, 431, 503: past a limit. 500: anything else.
      content:
        application/json:
          schema:
            required: [error]
            properties:
              error: {type: string}
              detail: {type: string, description: "With file, line, caret and hint."}
    Partitions:
      description: As `--json` prints them. For a GET, `total` counts all pages.
      content:
        application/json:
          schema:
            properties:
              views: {type: array, items: {$ref: "#/components/schemas/Partition"}}
              total: {type: integer}
    Paused:
      description: The patterns that are paused now.
      content: {application/json: {schema: {properties: {paused: {$ref: "#/components/schemas/Names"}}}}}
    Runs:
      description: Views' runs have `view`, `reason` and `rows`; the editor's have `language` and `text`.
      content:
        application/json:
          schema:
            properties:
              more: {type: boolean}
              runs:
                type: array
                items:
                  properties:
                    started: {type: number, description: Seconds since 1970.}
                    seconds: {type: number}
                    outcome: {type: string}
                    view: {type: string}
                    reason: {type: string}
                    rows: {type: integer, nullable: true}
                    language: {type: string}
                    text: {type: string}

  schemas:
    Status: {type: string, enum: [stale, waiting, transforming, retrying, materialized, kept, nodata, blocked, failed]}
    Counts: {type: object, description: Partitions by status., additionalProperties: {type: integer}}
    Names: {type: array, items: {type: string}}
    Partition:
      required: [view, status, ran, reason]
      properties:
        view: {type: string}
        status: {$ref: "#/components/schemas/Status"}
        ran: {type: boolean}
        reason: {type: string}
        incomplete: {type: boolean}
        overdue: {type: boolean}
        builtAt: {type: string, format: date-time}
        bytes: {type: integer}
        rows: {type: integer}
        exports:
          type: array
          items:
            properties:
              name: {type: string}
              status: {type: string, enum: [exported, pending, failed, waiting, withheld]}
              reason: {type: string}
    Fields:
      type: array
      items:
        properties: {name: {type: string}, type: {type: string}, description: {type: string}}
    NamedFields:
      properties: {name: {type: string}, line: {type: integer}, fields: {$ref: "#/components/schemas/Fields"}}
    Rows:
      properties:
        columns: {$ref: "#/components/schemas/Fields"}
        rows: {type: array, items: {type: array, items: {type: string, nullable: true}}}
        more: {type: boolean}
    Column:
      properties: {view: {type: string}, column: {type: string}}
    File:
      required: [text]
      properties: {text: {type: string}, version: {type: string}}
    Diagnostic:
      properties:
        message: {type: string}
        hint: {type: string}
        text: {type: string, description: As the command line prints it.}
        file: {type: string}
        line: {type: integer}
        column: {type: integer}
        length: {type: integer}
