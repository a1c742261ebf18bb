openapi: 3.1.0
info:
  title: Countersign
  version: "1"
  description: >-
    Talk to the agent, and decide the calls that wait for a signature. A token is one person, under the same rules as
    in chat. A body is one JSON object in UTF-8, of at most 1 MiB and 32 levels, with no key given twice.
    A message with files is a form instead, of at most 100 MiB.
servers: [{ url: /v1 }]
security: [{ token: [] }]

paths:
  /conversations/{conversation}/messages:
    parameters:
      - name: conversation
        in: path
        required: true
        description: Any name. It is the caller's own, and starts with its first message.
        schema: { type: string, pattern: "^[A-Za-z0-9_-]{1,64}$" }
    post:
      operationId: sendMessage
      summary: Say something and wait for the reply
      parameters:
        - name: wait
          in: query
          description: Seconds to wait. The turn goes on afterwards.
          schema: { type: integer, minimum: 0, maximum: 300, default: 60 }
        - name: Idempotency-Key
          in: header
          description: For 24 hours, the same key in this conversation gives the same turn.
          schema: { type: string, pattern: "^[!-~]{1,200}$" }
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [text]
              additionalProperties: false
              properties:
                text: { type: string, pattern: '\S', description: "At most `[limits] message_chars` characters." }
          multipart/form-data:
            schema:
              type: object
              required: [file]
              additionalProperties: false
              properties:
                text: { type: string }
                file:
                  type: array
                  minItems: 1
                  maxItems: 10
                  description: One that cannot be read, or is past `[files] megabytes`, gets a note in the answer.
                  items: { type: string, format: binary }
      responses:
        "200":
          description: >-
            The turn has ended. With `Accept: text/event-stream` the events are `accepted` (the message's id), any
            number of `progress` and `message` (each a Message), and last `end` (a Turn) or `error` (an Error).
          content:
            application/json: { schema: { $ref: "#/components/schemas/Turn" } }
            text/event-stream: {}
        "202":
          description: The message is stored, and its turn has not ended yet.
          content: { application/json: { schema: { $ref: "#/components/schemas/Turn" } } }
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "404": { $ref: "#/components/responses/NotFound" }
        "409": { $ref: "#/components/responses/Refused" }
        "413": { $ref: "#/components/responses/TooLarge" }
        "429": { $ref: "#/components/responses/Later" }
        "503": { $ref: "#/components/responses/Later" }
    get:
      operationId: readMessages
      summary: Read what the agent has said, oldest first
      description: A message that changes appears again, with the same id and a later cursor.
      parameters:
        - name: after
          in: query
          description: The cursor of an earlier page.
          schema: { type: integer, minimum: 0, maximum: 9007199254740991, default: 0 }
        - name: wait
          in: query
          description: Seconds to wait if there is nothing new.
          schema: { type: integer, minimum: 0, maximum: 300, default: 0 }
      responses:
        "200":
          description: Up to 100 messages.
          content:
            application/json:
              schema:
                type: object
                required: [messages, cursor]
                additionalProperties: false
                properties:
                  messages: { type: array, items: { $ref: "#/components/schemas/Message" } }
                  cursor: { type: integer }
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "404": { $ref: "#/components/responses/NotFound" }
        "429": { $ref: "#/components/responses/Later" }
        "503": { $ref: "#/components/responses/Later" }

  /requests:
    post:
      operationId: submitCall
      summary: Submit an exact call, with no model between
      parameters:
        - $ref: "#/components/parameters/Wait"
        - name: Idempotency-Key
          in: header
          description: >-
            The same key from this token always gives the same request. Without a key, a call joins an identical one
            of the caller's that is still open.
          schema: { type: string, pattern: "^[!-~]{1,200}$" }
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [tool]
              additionalProperties: false
              properties:
                tool: { type: string, description: "Its own name, or server.tool." }
                arguments: { type: object }
                reason: { type: string, description: Shown on the card. Cut after 1000 characters. }
                run_at: &run_at
                  type: [string, "null"]
                  description: >-
                    The date to send it on, as YYYY-MM-DD (at 09:00) or YYYY-MM-DDTHH:MM. Without an offset it is in the
                    config's `timezone`.
      responses:
        "200":
          description: A repeat. This is the earlier request, as it now stands.
          content: { application/json: { schema: { $ref: "#/components/schemas/Request" } } }
        "201":
          description: The new request. One that the rules forbid has the state `denied`.
          content: { application/json: { schema: { $ref: "#/components/schemas/Request" } } }
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "404": { $ref: "#/components/responses/NotFound" }
        "409": { $ref: "#/components/responses/Refused" }
        "413": { $ref: "#/components/responses/TooLarge" }
        "429": { $ref: "#/components/responses/Later" }
        "503": { $ref: "#/components/responses/Later" }
    get:
      operationId: listRequests
      summary: List requests, from every platform
      parameters:
        - name: view
          in: query
          description: >-
            `waiting`: what the caller could sign or must answer, oldest first. `mine`: what they asked for, the open
            ones first. `scheduled`: the dated calls that they could withdraw, the earliest first.
          schema: { enum: [waiting, mine, scheduled], type: string, default: waiting }
        - name: limit
          in: query
          schema: { type: integer, minimum: 1, maximum: 500, default: 50 }
        - name: offset
          in: query
          description: How many to skip.
          schema: { type: integer, minimum: 0, maximum: 100000, default: 0 }
      responses:
        "200":
          description: The requests.
          content:
            application/json:
              schema:
                type: object
                required: [requests]
                additionalProperties: false
                properties:
                  requests: { type: array, items: { $ref: "#/components/schemas/RequestInBrief" } }
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "429": { $ref: "#/components/responses/Later" }
        "503": { $ref: "#/components/responses/Later" }

  /requests/{id}:
    parameters: [{ $ref: "#/components/parameters/Id" }]
    get:
      operationId: readRequest
      summary: Read a request, as its requester or an approver
      parameters: [{ $ref: "#/components/parameters/Wait" }]
      responses:
        "200":
          description: The request.
          content: { application/json: { schema: { $ref: "#/components/schemas/Request" } } }
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "404": { $ref: "#/components/responses/NotFound" }
        "429": { $ref: "#/components/responses/Later" }
        "503": { $ref: "#/components/responses/Later" }

  /requests/{id}/files/{sha256}:
    parameters:
      - { $ref: "#/components/parameters/Id" }
      - { name: sha256, in: path, required: true, schema: { type: string, pattern: "^[0-9a-f]{64}$" } }
    get:
      operationId: readRequestFile
      summary: Download a file that a request came from, as its requester or an approver
      responses:
        "200":
          description: The file, as it was shared.
          content: { application/octet-stream: {} }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "404": { $ref: "#/components/responses/NotFound" }
        "429": { $ref: "#/components/responses/Later" }
        "503": { $ref: "#/components/responses/Later" }

  /requests/{id}/decisions:
    parameters: [{ $ref: "#/components/parameters/Id" }]
    post:
      operationId: decideRequest
      summary: Decide the revision that was read
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/Decision" } } }
      responses:
        "200":
          description: The decision is on the record. An approved call runs afterwards.
          content:
            application/json:
              schema:
                type: object
                required: [id, state]
                additionalProperties: false
                properties:
                  id: { type: string }
                  state: { $ref: "#/components/schemas/State" }
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "404": { $ref: "#/components/responses/NotFound" }
        "409": { $ref: "#/components/responses/Refused" }
        "413": { $ref: "#/components/responses/TooLarge" }
        "429": { $ref: "#/components/responses/Later" }
        "503": { $ref: "#/components/responses/Later" }

  /runs:
    post:
      operationId: submitRun
      summary: Submit many calls to one tool as a payment run
      parameters:
        - name: Idempotency-Key
          in: header
          description: The same key with the same rows gives the same requests, and adds any that are missing.
          schema: { type: string, pattern: "^[!-~]{1,200}$" }
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [tool, rows]
              additionalProperties: false
              properties:
                tool: { type: string, description: "Its own name, or server.tool." }
                rows: { type: array, minItems: 1, items: { type: object }, description: The arguments of each call. }
                reason: { type: string }
                run_at: *run_at
      responses:
        "200": &submitted
          description: The request of each row, in order. 201 if any is new.
          content:
            application/json:
              schema:
                type: object
                required: [requests]
                properties:
                  requests: { type: array, items: { $ref: "#/components/schemas/RequestInBrief" } }
        "201": *submitted
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "404": { $ref: "#/components/responses/NotFound" }
        "409": { $ref: "#/components/responses/Refused" }
        "413": { $ref: "#/components/responses/TooLarge" }
        "429": { $ref: "#/components/responses/Later" }
        "503": { $ref: "#/components/responses/Later" }

  /runs/{id}:
    parameters: [{ $ref: "#/components/parameters/Id" }]
    get:
      operationId: readRun
      summary: Read the rows that share a card, as their requester or an approver
      responses:
        "200":
          description: The run.
          content: { application/json: { schema: { $ref: "#/components/schemas/Run" } } }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "404": { $ref: "#/components/responses/NotFound" }
        "429": { $ref: "#/components/responses/Later" }
        "503": { $ref: "#/components/responses/Later" }

  /runs/{id}/decisions:
    parameters: [{ $ref: "#/components/parameters/Id" }]
    post:
      operationId: decideRun
      summary: Approve or reject many rows at once
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/RunDecision" } } }
      responses:
        "200":
          description: The numbers of the rows that were decided, and of those left out for their warnings.
          content:
            application/json:
              schema:
                type: object
                required: [rows, left_out]
                properties:
                  rows: { type: array, items: { type: integer } }
                  left_out: { type: array, items: { type: integer } }
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "404": { $ref: "#/components/responses/NotFound" }
        "409": { $ref: "#/components/responses/Refused" }
        "413": { $ref: "#/components/responses/TooLarge" }
        "429": { $ref: "#/components/responses/Later" }
        "503": { $ref: "#/components/responses/Later" }

  /keys:
    get:
      operationId: listKeys
      summary: The public keys of receipts, the newest first
      security: []
      responses:
        "200":
          description: A JWKS (RFC 7517). It is empty without `[receipts]`.
          content:
            application/json:
              schema:
                type: object
                required: [keys]
                properties:
                  keys: { type: array, items: { type: object, required: [kty, crv, x, kid, alg, use] } }
        "503": { $ref: "#/components/responses/Later" }

  /schedules:
    get:
      operationId: listSchedules
      summary: List the caller's recurring schedules, the next to run first
      responses:
        "200":
          description: The schedules.
          content:
            application/json:
              schema:
                type: object
                required: [schedules]
                properties:
                  schedules:
                    type: array
                    items:
                      type: object
                      required: [id, task, cron, timezone, next_at]
                      properties:
                        id: { type: string }
                        task: { type: string }
                        cron: { type: string }
                        timezone: { type: string }
                        next_at: { type: string, format: date-time }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "429": { $ref: "#/components/responses/Later" }
        "503": { $ref: "#/components/responses/Later" }

  /schedules/{id}:
    parameters: [{ $ref: "#/components/parameters/Id" }]
    delete:
      operationId: cancelSchedule
      summary: Cancel a schedule
      responses:
        "204": { description: Cancelled. }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "404": { $ref: "#/components/responses/NotFound" }
        "429": { $ref: "#/components/responses/Later" }
        "503": { $ref: "#/components/responses/Later" }

  /cover:
    get:
      operationId: readCover
      summary: Read who covers for the caller, and whom they cover for
      responses:
        "200": &cover
          description: The cover in force.
          content: { application/json: { schema: { $ref: "#/components/schemas/Covers" } } }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "429": { $ref: "#/components/responses/Later" }
        "503": { $ref: "#/components/responses/Later" }
    put:
      operationId: beginCover
      summary: Let a delegate sign in the caller's place, instead of any earlier one
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [delegate, last_day]
              additionalProperties: false
              properties:
                delegate: { type: string, minLength: 1, maxLength: 200, description: "An id, or a name in `[people]`." }
                last_day:
                  type: string
                  pattern: "^[0-9]{4}-[0-9]{2}-[0-9]{2}$"
                  description: Cover ends with this day, in the config's `timezone`.
      responses:
        "200": *cover
        "400": { $ref: "#/components/responses/Invalid" }
        "409": { $ref: "#/components/responses/Refused" }
        "413": { $ref: "#/components/responses/TooLarge" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "429": { $ref: "#/components/responses/Later" }
        "503": { $ref: "#/components/responses/Later" }
    delete:
      operationId: endCover
      summary: End the caller's cover, if they have any
      responses:
        "200": *cover
        "401": { $ref: "#/components/responses/Unauthorized" }
        "429": { $ref: "#/components/responses/Later" }
        "503": { $ref: "#/components/responses/Later" }

  /grants:
    get:
      operationId: listGrants
      summary: List the grants that the caller holds or gave
      responses:
        "200":
          description: Those that have not ended.
          content:
            application/json:
              schema:
                type: object
                required: [grants]
                additionalProperties: false
                properties:
                  grants: { type: array, items: { $ref: "#/components/schemas/Grant" } }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "429": { $ref: "#/components/responses/Later" }
        "503": { $ref: "#/components/responses/Later" }

  /grants/{id}:
    parameters: [{ $ref: "#/components/parameters/Id" }]
    delete:
      operationId: revokeGrant
      summary: Revoke a grant, as its holder or its giver
      responses:
        "204": { description: It has ended. }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "404": { $ref: "#/components/responses/NotFound" }
        "409": { $ref: "#/components/responses/Refused" }
        "429": { $ref: "#/components/responses/Later" }
        "503": { $ref: "#/components/responses/Later" }

  /report:
    get:
      operationId: downloadReport
      summary: Download the report of what the caller may see
      parameters:
        - name: since
          in: query
          description: A year, a month or a day, in the config's time zone.
          schema: { type: string, pattern: "^[0-9]{4}(-[0-9]{2}){0,2}$" }
        - name: until
          in: query
          description: The same. All of it is included.
          schema: { type: string, pattern: "^[0-9]{4}(-[0-9]{2}){0,2}$" }
        - name: format
          in: query
          schema: { enum: [csv, xlsx], type: string, default: csv }
      responses:
        "200":
          description: A row for each request.
          content:
            text/csv: {}
            application/vnd.openxmlformats-officedocument.spreadsheetml.sheet: {}
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "409": { $ref: "#/components/responses/Refused" }
        "429": { $ref: "#/components/responses/Later" }
        "503": { $ref: "#/components/responses/Later" }

  /memories:
    get:
      operationId: listMemories
      summary: List what is remembered about the caller, newest first
      responses:
        "200":
          description: The memories.
          content:
            application/json:
              schema:
                type: object
                required: [memories]
                additionalProperties: false
                properties:
                  memories: { type: array, items: { $ref: "#/components/schemas/Memory" } }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "429": { $ref: "#/components/responses/Later" }
        "503": { $ref: "#/components/responses/Later" }
    post:
      operationId: addMemory
      summary: Remember something
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [text]
              additionalProperties: false
              properties:
                text: { $ref: "#/components/schemas/Fact" }
                shared: { type: boolean, default: false }
      responses:
        "200": { $ref: "#/components/responses/Memory", description: It was already remembered. }
        "201": { $ref: "#/components/responses/Memory" }
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "409": { $ref: "#/components/responses/Refused" }
        "413": { $ref: "#/components/responses/TooLarge" }
        "429": { $ref: "#/components/responses/Later" }
        "503": { $ref: "#/components/responses/Later" }
    delete:
      operationId: eraseMemories
      summary: Erase all the caller's memories, and the notes of their tasks
      responses:
        "204": { description: Erased. }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "429": { $ref: "#/components/responses/Later" }
        "503": { $ref: "#/components/responses/Later" }

  /memories/{id}:
    parameters: [{ $ref: "#/components/parameters/Id" }]
    patch:
      operationId: changeMemory
      summary: Correct or share a memory
      description: A new text gives it a new id.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              minProperties: 1
              additionalProperties: false
              properties:
                text: { $ref: "#/components/schemas/Fact" }
                shared: { type: boolean }
      responses:
        "200": { $ref: "#/components/responses/Memory" }
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "404": { $ref: "#/components/responses/NotFound" }
        "409": { $ref: "#/components/responses/Refused" }
        "413": { $ref: "#/components/responses/TooLarge" }
        "429": { $ref: "#/components/responses/Later" }
        "503": { $ref: "#/components/responses/Later" }
    delete:
      operationId: deleteMemory
      summary: Delete a memory
      responses:
        "204": { description: Deleted. }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "404": { $ref: "#/components/responses/NotFound" }
        "429": { $ref: "#/components/responses/Later" }
        "503": { $ref: "#/components/responses/Later" }

  /connections:
    get:
      operationId: listConnections
      summary: List the accounts that your calls run under, on servers with OAuth
      responses:
        "200":
          description: One for each such server.
          content:
            application/json:
              schema:
                type: object
                required: [connections]
                properties:
                  connections: { type: array, items: { $ref: "#/components/schemas/Connection" } }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "429": { $ref: "#/components/responses/Later" }
        "503": { $ref: "#/components/responses/Later" }

  /connections/{server}:
    parameters: [{ $ref: "#/components/parameters/Server" }]
    delete:
      operationId: endConnection
      summary: Disconnect your account
      responses:
        "200":
          description: Its tokens are erased.
          content:
            application/json:
              schema:
                type: object
                required: [revoked]
                properties:
                  revoked: { type: boolean, description: "Whether the server confirmed that it revoked them." }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "404": { $ref: "#/components/responses/NotFound" }
        "409": { $ref: "#/components/responses/Refused" }
        "429": { $ref: "#/components/responses/Later" }
        "503": { $ref: "#/components/responses/Later" }

  /connections/{server}/link:
    parameters: [{ $ref: "#/components/parameters/Server" }]
    post:
      operationId: makeConnectLink
      summary: Get a link with which to sign in
      responses:
        "201":
          description: It works once, for 15 minutes, and ends on a page with a code.
          content:
            application/json:
              schema:
                type: object
                required: [url]
                properties:
                  url: { type: string }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "404": { $ref: "#/components/responses/NotFound" }
        "409": { $ref: "#/components/responses/Refused" }
        "429": { $ref: "#/components/responses/Later" }
        "503": { $ref: "#/components/responses/Later" }

  /connections/{server}/confirmation:
    parameters: [{ $ref: "#/components/parameters/Server" }]
    post:
      operationId: confirmConnection
      summary: Connect the account that you signed in to
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [code]
              additionalProperties: false
              properties:
                code: { type: string, maxLength: 100, description: "As the browser showed it." }
      responses:
        "200":
          description: Connected. Calls that waited for this go on.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Connection"
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "404": { $ref: "#/components/responses/NotFound" }
        "409": { $ref: "#/components/responses/Refused" }
        "413": { $ref: "#/components/responses/TooLarge" }
        "429": { $ref: "#/components/responses/Later" }
        "503": { $ref: "#/components/responses/Later" }

  /elicitations:
    get:
      operationId: listElicitations
      summary: List the questions that servers have about your running calls
      responses:
        "200":
          description: The open ones.
          content:
            application/json:
              schema:
                type: object
                required: [elicitations]
                properties:
                  elicitations: { type: array, items: { $ref: "#/components/schemas/Elicitation" } }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "429": { $ref: "#/components/responses/Later" }
        "503": { $ref: "#/components/responses/Later" }

  /elicitations/{id}/answer:
    parameters: [{ $ref: "#/components/parameters/Id" }]
    post:
      operationId: answerElicitation
      summary: Answer or decline a server's question
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [action]
              additionalProperties: false
              properties:
                action: { enum: [accept, decline] }
                content: { type: object, description: "What the question's `schema` asks for. Only `accept` sends it." }
      responses:
        "204": { description: Passed on to the server. }
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "404": { $ref: "#/components/responses/NotFound" }
        "409": { $ref: "#/components/responses/Refused" }
        "413": { $ref: "#/components/responses/TooLarge" }
        "429": { $ref: "#/components/responses/Later" }
        "503": { $ref: "#/components/responses/Later" }

components:
  securitySchemes:
    token: { type: http, scheme: bearer, description: "A person's from `[http.tokens]`, or for /requests an agent's from `[agents]`." }

  parameters:
    Id: { name: id, in: path, required: true, schema: { type: string, pattern: "^[a-z0-9_]{1,44}$" } }
    Server: { name: server, in: path, required: true, schema: { type: string, minLength: 1 } }
    Wait:
      name: wait
      in: query
      description: Seconds to wait for the request to leave the states checking, waiting, approved and running.
      schema: { type: number, minimum: 0, maximum: 300, default: 0 }

  responses:
    Memory:
      description: The memory as it now stands.
      content: { application/json: { schema: { $ref: "#/components/schemas/Memory" } } }
    Invalid:
      description: The input is malformed.
      content: &error { application/json: { schema: { $ref: "#/components/schemas/Error" } } }
    Unauthorized: { description: The token is missing or unknown., content: *error }
    NotFound: { description: "It does not exist, or is not the caller's to see.", content: *error }
    Refused: { description: Nothing was changed. The message says why., content: *error }
    TooLarge: { description: The body or the message is too long., content: *error }
    Later:
      description: "429: the token is over its rate. 503: the bot is stopping, or cannot reach its database or a platform."
      headers:
        Retry-After: { required: true, description: Seconds., schema: { type: integer } }
      content: *error

  schemas:
    Error:
      type: object
      required: [error]
      additionalProperties: false
      properties:
        error:
          type: object
          required: [code, message]
          additionalProperties: false
          properties:
            code:
              enum: [invalid, unauthorized, not_found, method_not_allowed, refused, stale_revision, key_reused,
                     too_large, rate_limited, internal, unavailable]
            message: { type: string }

    Turn:
      type: object
      required: [id, done, answer, messages]
      additionalProperties: false
      properties:
        id: { type: string, description: Of the message that was sent. }
        done: { type: boolean, description: Nothing more comes of the message until a person acts or a date comes. }
        answer: { type: [string, "null"], description: The text of the first answer among the messages. }
        messages: { type: array, items: { $ref: "#/components/schemas/Message" } }

    Message:
      type: object
      required: [id, cursor, in_reply_to, at, kind, text]
      additionalProperties: false
      properties:
        id: { type: string }
        cursor: { type: integer }
        in_reply_to: { type: [string, "null"], description: The id of the message that led to this one. }
        at: { type: string, format: date-time }
        kind:
          enum: [answer, request, run, note, progress]
          description: The agent's words in Markdown; a request's or a run's card; the product's own words; an answer so far.
        text: { type: string }
        request: { type: string, description: "For kind `request`: its id. For an `answer`: the request that it follows." }
        run: { type: string, description: "For kind `run`: its id. For an `answer`: the run that it follows." }
        activity: { type: string, description: "For kind `progress`: what the agent is doing." }

    State:
      enum: [checking, waiting, approved, running, ran, failed, unknown, left, denied, rejected, replied, withdrawn,
             expired]

    RequestInBrief:
      type: object
      required: [id, revision, state, tool, arguments, requester, created_at]
      properties:
        id: { type: string }
        revision: { type: integer }
        state: { $ref: "#/components/schemas/State" }
        tool: { type: string, description: "As server.tool. A question is `countersign.ask_user`." }
        arguments: { type: object, description: Exactly what would be sent. }
        requester: { type: string }
        created_at: { type: string, format: date-time }
        run_at: { type: [string, "null"], format: date-time, description: It is not sent before this. }
        run: { type: [string, "null"], description: The run whose card it shares. }
        row: { type: integer, description: "Its place among the calls that were asked for together, from 1." }

    Run:
      type: object
      required: [id, version, rule, total, rows]
      additionalProperties: false
      properties:
        id: { type: string }
        version: { type: string, description: "Names the waiting rows without a warning, and their revisions." }
        rule: { type: string }
        total: { type: object, additionalProperties: { type: string }, description: "By currency, as exact decimals." }
        rows:
          type: array
          items:
            allOf: [{ $ref: "#/components/schemas/RequestInBrief" }]
            required: [has_warning]
            properties:
              has_warning: { type: boolean, description: "It waits, and `approve_all` leaves it out." }

    RunDecision:
      oneOf:
        - type: object
          required: [action, version]
          additionalProperties: false
          properties:
            action: { const: approve_all }
            version: { type: string, description: The version that was read. }
        - type: object
          required: [action, rows]
          additionalProperties: false
          properties:
            action: { const: leave_out }
            rows: { type: array, minItems: 1, items: { type: integer } }
            text: { type: string, pattern: '\S', maxLength: 3000, description: The reason. }
        - type: object
          required: [action]
          additionalProperties: false
          properties:
            action: { const: reject_all }
            text: { type: string, pattern: '\S', maxLength: 3000, description: The reason. }

    Request:
      allOf: [{ $ref: "#/components/schemas/RequestInBrief" }]
      type: object
      required: [owner, reason, earlier_arguments, editors, rule, approvers, quorum, signers, expires_at, may_have_run,
                 identical_to, warnings, notes, sources, files, preview, outcome, actions, ordered, stages, cover,
                 replies, reject_reason]
      properties:
        owner: { type: [string, "null"], description: "The owner, if the requester is one of `[agents]`." }
        schedule: { type: [string, "null"], description: The schedule whose run led to it. }
        reason: { type: string, description: The agent's own words. }
        earlier_arguments: { type: array, items: { type: object }, description: "Of each earlier revision, oldest first." }
        editors: { type: array, items: { type: string } }
        rule: { type: string }
        spent_budgets:
          type: array
          description: The budgets of earlier rules that this call did not fit, as they stood when it was asked.
          items:
            type: object
            required: [rule, left, limit, per]
            properties:
              rule: { type: string }
              left: { type: string, description: 'Such as "12.50 EUR" or "0 calls".' }
              limit: { type: string, description: Empty if the rule has none for the call's currency. }
              per: { type: [string, number], description: "A calendar period, or seconds." }
        approvers: { type: [array, "null"], items: { type: string }, description: Null where the rule names none. }
        quorum: { type: integer, description: Of all its stages together. }
        signers: { type: array, items: { type: string }, description: Of this revision. }
        ordered: { type: boolean, description: Whether its stages sign one after another. }
        stages:
          type: array
          description: The stages that apply to this call. Empty under a rule without `stages`.
          items:
            type: object
            required: [name, approvers, quorum, signers, is_asked]
            properties:
              name: { type: string }
              approvers: { type: array, items: { type: string } }
              quorum: { type: integer }
              signers: { type: array, items: { type: string } }
              is_asked: { type: boolean, description: Whether it is this stage's turn. }
        cover:
          type: object
          description: For each signer who signed as a delegate, the person in whose place.
          additionalProperties: { type: string }
        replies:
          type: object
          description: The rule's fixed replies, as each label with its words.
          additionalProperties: { type: string }
        reject_reason: { type: boolean, description: Whether an approver's `reject` needs `text`. }
        expires_at: { type: [string, "null"], format: date-time }
        awaits_connection: { type: [string, "null"], description: "A server whose account must be connected first." }
        may_have_run: { type: boolean, description: "The call went out, and its outcome is unknown." }
        identical_to:
          type: [object, "null"]
          description: While it waits, an identical call that is open or was sent in the last week.
          required: [id, state]
          properties:
            id: { type: [string, "null"], description: Null if you may not see that request. }
            state: { $ref: "#/components/schemas/State" }
        warnings:
          type: array
          description: What the checks found wrong with this revision, the gravest first.
          items:
            type: object
            required: [kind, argument, text]
            properties:
              kind:
                enum: [new_account, lookalike, duplicate, shared_account, bad_account, hidden_text, document, differs,
                       unsourced, unusual_amount, unprompted]
              argument: { type: [string, "null"], description: Null for a warning about the whole call. }
              text: { type: string, description: Worded to follow the argument's name. }
        notes:
          type: array
          description: What is only worth knowing.
          items:
            type: object
            required: [argument, text]
            properties: { argument: { type: [string, "null"] }, text: { type: string } }
        sources:
          type: array
          description: Where each value that matters came from.
          items:
            type: object
            required: [argument, role, value, trust, text]
            properties:
              argument: { type: string }
              role: { enum: [payee, account, amount, currency, reference, address, iban] }
              value: { type: string }
              trust:
                enum: [typed, record, file, untrusted, none, unknown]
                description: "`none` if it is in no source, and `unknown` if it was not looked for."
              text: { type: string }
        files:
          type: array
          description: The files that the call came from.
          items:
            type: object
            required: [name, sha256]
            properties: { name: { type: string }, sha256: { type: string } }
        preview:
          type: [object, "null"]
          description: The rule's look-up. Only approvers get it.
          required: [text, failed]
          properties: { text: { type: string }, failed: { type: boolean } }
        outcome:
          type: [object, "null"]
          required: [text, by, record]
          properties:
            text: { type: string, description: "The tool's reply, a reviewer's words, or the cause of a refusal." }
            by: { type: [string, "null"] }
            record: { type: string, description: The start of its audit record's hash. }
        grant_for: { type: [number, "null"], description: "The longest grant that its rule offers, in seconds." }
        policy: { type: string, description: The id of the policy that last judged it. }
        actions:
          type: array
          description: What the caller could do now.
          items: { enum: [approve, always, edit, reply, fixed_reply, reject, add_reason, answer, withdraw, it_ran, leave, ask_again] }

    Revision: { type: integer, minimum: 1, maximum: 9999, description: The revision that was read. }

    Decision:
      oneOf:
        - type: object
          required: [action, revision]
          additionalProperties: false
          properties:
            action: { enum: [approve, reject, withdraw, it_ran, leave, ask_again] }
            revision: { $ref: "#/components/schemas/Revision" }
        - type: object
          required: [action, revision, seconds]
          additionalProperties: false
          properties:
            action: { const: always }
            revision: { $ref: "#/components/schemas/Revision" }
            seconds: { type: integer, minimum: 1, description: "How long the grant lasts: at most `grant_for`." }
            free: { type: array, items: { type: string }, description: The arguments that may take any value. }
        - type: object
          required: [action, revision, arguments]
          additionalProperties: false
          properties:
            action: { const: edit }
            revision: { $ref: "#/components/schemas/Revision" }
            arguments: { type: object, description: "All of them, in place of the present ones." }
            run_at: { type: string, minLength: 1, description: "Another date, for a call that has one." }
        - type: object
          required: [action, revision, text]
          additionalProperties: false
          properties:
            action: { enum: [reply, reject, add_reason] }
            revision: { $ref: "#/components/schemas/Revision" }
            text: { type: string, pattern: '\S', maxLength: 3000 }
        - type: object
          required: [action, revision, label]
          additionalProperties: false
          properties:
            action: { const: fixed_reply }
            revision: { $ref: "#/components/schemas/Revision" }
            label: { type: string, description: One of the request's `replies`. }
        - type: object
          required: [action, revision, choice]
          additionalProperties: false
          properties:
            action: { const: answer }
            revision: { $ref: "#/components/schemas/Revision" }
            choice: { type: integer, minimum: 0, maximum: 9, description: "A position in `arguments.choices`." }

    Cover:
      type: [object, "null"]
      required: [absent, delegate, until]
      additionalProperties: false
      properties:
        absent: { type: string }
        delegate: { type: string }
        until: { type: string, format: date-time }

    Covers:
      type: object
      required: [away, covering]
      additionalProperties: false
      properties:
        away: { $ref: "#/components/schemas/Cover" }
        covering: { type: array, items: { $ref: "#/components/schemas/Cover" } }

    Connection:
      type: object
      required: [server, shared, account, connected_at]
      additionalProperties: false
      properties:
        server: { type: string }
        shared: { type: boolean, description: "One account for everyone, which an operator connects." }
        account: { type: [string, "null"], description: "Its name, if the server tells." }
        connected_at: { type: [string, "null"], format: date-time, description: "Null while it is not connected." }

    Elicitation:
      type: object
      required: [id, server, request, message, url, schema, expires_at]
      additionalProperties: false
      properties:
        id: { type: string }
        server: { type: string }
        request: { type: string }
        message: { type: string, description: "The server's own words." }
        url: { type: [string, "null"], description: "A page that the server wants you to visit." }
        schema: { type: [object, "null"], description: "The JSON Schema of the answer." }
        expires_at: { type: string, format: date-time }

    Grant:
      type: object
      required: [id, tool, requester, given_by, fixed, free, in_force, expires_at]
      additionalProperties: false
      properties:
        id: { type: string }
        tool: { type: string }
        requester: { type: string }
        given_by: { type: string }
        fixed: { type: object, description: The arguments that must keep these values. }
        free: { type: array, items: { type: string } }
        in_force: { type: boolean, description: False if the present rules void it. }
        expires_at: { type: string, format: date-time }

    Fact: { type: string, pattern: '\S', maxLength: 500 }

    Memory:
      type: object
      required: [id, text, shared, saved_at]
      additionalProperties: false
      properties:
        id: { type: string }
        text: { type: string }
        shared: { type: boolean, description: "Whether it is used in channels too, and not only in DMs and the API." }
        saved_at: { type: string, format: date-time }
