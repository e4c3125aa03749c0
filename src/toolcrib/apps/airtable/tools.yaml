tools:
  AIRTABLE_LIST_BASES:
    name: List bases
    description: List the bases with their ids.
    api: GET /meta/bases?offset={cursor}
    parameters:
      - {name: cursor, description: The next_cursor of the page before.}
    mapping:
      bases: 'bases[].{id: id, name: name, permission: permissionLevel}'
      next_cursor: offset
    scopes: ['schema.bases:read']
    args_fixture: {}

  AIRTABLE_LIST_TABLES:
    name: List tables
    description: "Get a base's schema: its tables with their fields and views."
    keywords: [columns]
    api: GET /meta/bases/{base_id}/tables
    parameters:
      - {name: base_id, required: true, description: "The base's id, from listing bases."}
    mapping:
      tables: 'tables[].{id: id, name: name, views: views[].name, fields: fields[].{name: name, type: type, choices: options.choices[].name}}'
    scopes: ['schema.bases:read']
    args_fixture: {base_id: appLkNDICXNqxSDhG}

  AIRTABLE_LIST_RECORDS:
    name: List records
    description: "List or search a table's records, with a filter and an order."
    keywords: [rows, find]
    api: GET /{base_id}/{table}?filterByFormula={formula}&pageSize={limit}&offset={cursor}
    parameters:
      - {name: base_id, required: true, description: "The base's id, from listing bases."}
      - {name: table, required: true, description: The table's name or id.}
      - {name: formula, description: "Only records for which this formula holds, such as AND({Status} = 'Open', {Total}
          > 100)."}
      - {name: view, description: 'Only the records of this view, in its order.'}
      - {name: columns, type: array, items: {type: string}, description: The names of the fields to return. By default
          all.}
      - {name: sort_by, description: The name of the field to sort by.}
      - {name: direction, type: string, enum: [asc, desc], description: The direction of that order.}
      - {name: limit, type: integer, minimum: 1, maximum: 100, default: 20, description: How many to return on a page.}
      - {name: cursor, description: The next_cursor of the page before.}
    sends:
      query:
        fields[]: '{{ columns }}'
        sort:
          - {field: '{{ sort_by }}', direction: '{{ sort_by && direction }}'}
    mapping:
      records: 'records[].{id: id, values: fields, created_at: createdTime}'
      next_cursor: offset
    important: true
    scopes: ['data.records:read']
    args_fixture: {base_id: appLkNDICXNqxSDhG, table: Orders}

  AIRTABLE_GET_RECORD:
    name: Get record
    description: Read one record by its id.
    keywords: [row]
    api: GET /{base_id}/{table}/{record_id}
    parameters:
      - {name: base_id, required: true, description: "The base's id, from listing bases."}
      - {name: table, required: true, description: The table's name or id.}
      - {name: record_id, required: true, description: The record's id.}
    mapping: {id: id, values: fields, created_at: createdTime}
    scopes: ['data.records:read']
    args_fixture: {base_id: appLkNDICXNqxSDhG, table: Orders, record_id: rec560UJdUtocSouk}

  AIRTABLE_CREATE_RECORD:
    name: Create record
    description: Add one record to a table.
    keywords: [row]
    api: POST /{base_id}/{table}
    parameters:
      - {name: base_id, required: true, description: "The base's id, from listing bases."}
      - {name: table, required: true, description: The table's name or id.}
      - {name: values, type: object, additionalProperties: true, required: true, description: 'Values by field name, such
          as {"Status": "Open"}.'}
      - {name: typecast, type: boolean, description: 'Let Airtable convert texts, and add options that a select field
          lacks.'}
    sends: {json: {fields: '{{ values }}'}}
    mapping: {id: id, values: fields, created_at: createdTime}
    important: true
    scopes: ['data.records:write']
    args_fixture: {base_id: appLkNDICXNqxSDhG, table: Orders, values: {Status: Open}}

  AIRTABLE_UPDATE_RECORD:
    name: Update record
    description: Change some fields of a record. The others stay as they are.
    keywords: [row]
    api: PATCH /{base_id}/{table}/{record_id}
    parameters:
      - {name: base_id, required: true, description: "The base's id, from listing bases."}
      - {name: table, required: true, description: The table's name or id.}
      - {name: record_id, required: true, description: The record's id.}
      - {name: values, type: object, additionalProperties: true, required: true, description: 'Values by field name, such
          as {"Status": "Open"}.'}
      - {name: typecast, type: boolean, description: 'Let Airtable convert texts, and add options that a select field
          lacks.'}
    sends: {json: {fields: '{{ values }}'}}
    mapping: {id: id, values: fields, created_at: createdTime}
    scopes: ['data.records:write']
    args_fixture:
      base_id: appLkNDICXNqxSDhG
      table: Orders
      record_id: rec560UJdUtocSouk
      values: {Status: Open}

  AIRTABLE_UPSERT_RECORDS:
    name: Upsert records
    description: 'Write up to 10 records at once: update those that match, and create the others.'
    keywords: [batch]
    api: PATCH /{base_id}/{table}
    parameters:
      - {name: base_id, required: true, description: "The base's id, from listing bases."}
      - {name: table, required: true, description: The table's name or id.}
      - {name: records, type: array, items: {type: object, additionalProperties: true}, required: true, description: 'Up
          to 10 records, each with its values by field name.'}
      - {name: match_on, type: array, items: {type: string}, required: true, description: One to three fields whose values
          identify a record.}
      - {name: typecast, type: boolean, description: 'Let Airtable convert texts, and add options that a select field
          lacks.'}
    sends:
      json:
        records: '{{ records[].{fields: @} }}'
        performUpsert: {fieldsToMergeOn: '{{ match_on }}'}
    mapping: {created: createdRecords, updated: updatedRecords}
    scopes: ['data.records:write']
    args_fixture:
      base_id: appLkNDICXNqxSDhG
      table: Orders
      records:
        - {Name: Ann}
      match_on: [Name]

  AIRTABLE_DELETE_RECORD:
    name: Delete record
    description: Delete a record.
    keywords: [row]
    api: DELETE /{base_id}/{table}/{record_id}
    parameters:
      - {name: base_id, required: true, description: "The base's id, from listing bases."}
      - {name: table, required: true, description: The table's name or id.}
      - {name: record_id, required: true, description: The record's id.}
    mapping: {id: id, deleted: deleted}
    scopes: ['data.records:write']
    args_fixture: {base_id: appLkNDICXNqxSDhG, table: Orders, record_id: rec560UJdUtocSouk}

  AIRTABLE_LIST_COMMENTS:
    name: List comments
    description: Read the comments on a record, newest first.
    api: GET /{base_id}/{table}/{record_id}/comments?offset={cursor}
    parameters:
      - {name: base_id, required: true, description: "The base's id, from listing bases."}
      - {name: table, required: true, description: The table's name or id.}
      - {name: record_id, required: true, description: The record's id.}
      - {name: cursor, description: The next_cursor of the page before.}
    mapping:
      comments: 'comments[].{id: id, author: author.name, text: text, created_at: createdTime}'
      next_cursor: offset
    scopes: ['data.recordComments:read']
    args_fixture: {base_id: appLkNDICXNqxSDhG, table: Orders, record_id: rec560UJdUtocSouk}

  AIRTABLE_ADD_COMMENT:
    name: Add comment
    description: Comment on a record.
    api: POST /{base_id}/{table}/{record_id}/comments
    parameters:
      - {name: base_id, required: true, description: "The base's id, from listing bases."}
      - {name: table, required: true, description: The table's name or id.}
      - {name: record_id, required: true, description: The record's id.}
      - {name: text, required: true, description: The comment.}
    mapping: {id: id}
    scopes: ['data.recordComments:write']
    args_fixture:
      base_id: appLkNDICXNqxSDhG
      table: Orders
      record_id: rec560UJdUtocSouk
      text: Checked.

  AIRTABLE_CREATE_TABLE:
    name: Create table
    description: Create a table in a base.
    api: POST /meta/bases/{base_id}/tables
    parameters:
      - {name: base_id, required: true, description: "The base's id, from listing bases."}
      - {name: name, required: true, description: The name.}
      - {name: fields, type: array, items: {type: object, additionalProperties: true}, required: true, description: 'Its
          fields, each with a name and a type. The first is the primary field.'}
    mapping: {id: id, name: name}
    scopes: ['schema.bases:write']
    args_fixture:
      base_id: appLkNDICXNqxSDhG
      name: Notes
      fields:
        - {name: Name, type: singleLineText}

  AIRTABLE_CREATE_FIELD:
    name: Create field
    description: Add a field to a table.
    keywords: [column]
    api: POST /meta/bases/{base_id}/tables/{table_id}/fields
    parameters:
      - {name: base_id, required: true, description: "The base's id, from listing bases."}
      - {name: table_id, required: true, description: "The table's id, from listing tables."}
      - {name: name, required: true, description: The name.}
      - {name: field_type, required: true, description: 'The type, such as singleLineText, multilineText, number, checkbox,
          date or singleSelect.'}
      - {name: options, type: object, additionalProperties: true, description: 'What that type needs, such as {"precision":
          0} or {"choices": [{"name": "Open"}]}.'}
    sends: {json: {type: '{{ field_type }}'}}
    mapping: {id: id, name: name, type: type}
    scopes: ['schema.bases:write']
    args_fixture:
      base_id: appLkNDICXNqxSDhG
      table_id: tbltp8DGLhqbUmjK1
      name: Notes
      field_type: singleLineText

triggers:
  AIRTABLE_RECORD_CREATED:
    name: Record created
    description: A record was added to a table.
    parameters:
      - {name: base_id, required: true, description: "The base's id, from listing bases."}
      - {name: table, required: true, description: The table's name or id.}
    poll:
      tool: AIRTABLE_LIST_RECORDS
      arguments:
        base_id: '{{ args.base_id }}'
        table: '{{ args.table }}'
        formula: "IS_AFTER(CREATED_TIME(), '{{ since }}')"
        limit: 100
        cursor: '{{ page_token }}'
      every: '2m'
      items: records
      next_page: next_cursor
    sample: {records: [{id: rec560UJdUtocSouk, values: {Status: Open}}]}
    args_fixture: {base_id: appLkNDICXNqxSDhG, table: Orders}

  AIRTABLE_RECORD_CHANGED:
    name: Record changed
    description: A record was added or changed.
    parameters:
      - {name: base_id, required: true, description: "The base's id, from listing bases."}
      - {name: table, required: true, description: The table's name or id.}
    poll:
      tool: AIRTABLE_LIST_RECORDS
      arguments:
        base_id: '{{ args.base_id }}'
        table: '{{ args.table }}'
        formula: "IS_AFTER(LAST_MODIFIED_TIME(), '{{ since }}')"
        limit: 100
        cursor: '{{ page_token }}'
      every: '2m'
      items: records
      next_page: next_cursor
      changed: values
    sample: {records: [{id: rec560UJdUtocSouk, values: {Status: Open}}]}
    args_fixture: {base_id: appLkNDICXNqxSDhG, table: Orders}
