tools:
  HUBSPOT_SEARCH_CONTACTS:
    name: Search contacts
    description: Find or list contacts by name, email address or phone number, newest first.
    api: POST /crm/v3/objects/contacts/search
    parameters:
      - {name: query, description: 'Words to look for. Without them, the newest are listed.'}
      - {name: filters, type: array, items: {type: object, additionalProperties: true}, description: 'Conditions that
          must all hold, such as [{"propertyName": "hubspot_owner_id", "operator": "EQ", "value": "7"}].'}
      - {name: limit, type: integer, minimum: 1, maximum: 100, default: 20, description: How many to return on a page.}
      - {name: cursor, description: The next_cursor of the page before.}
    sends:
      json:
        filterGroups:
          - {filters: '{{ filters }}'}
        properties: [email, firstname, lastname, phone, company, jobtitle, lifecyclestage, hubspot_owner_id]
        sorts:
          - {propertyName: createdate, direction: DESCENDING}
        after: '{{ cursor }}'
    mapping:
      contacts: 'results[].{id: id, values: compact(properties)}'
      total: total
      next_cursor: paging.next.after
    read_only: true
    important: true
    scopes: [crm.objects.contacts.read]
    args_fixture: {query: acme}

  HUBSPOT_CREATE_CONTACT:
    name: Create contact
    description: Create a contact.
    keywords: [lead]
    api: POST /crm/v3/objects/contacts
    parameters:
      - {name: email, required: true, description: The email address.}
      - {name: first_name, description: The first name.}
      - {name: last_name, description: The last name.}
      - {name: phone, description: The phone number.}
      - {name: owner_id, description: 'The id of its owner, from listing owners.'}
      - {name: values, type: object, additionalProperties: true, description: 'Further properties, by their internal names.'}
    sends:
      json:
        properties: '{{ merge(values || `{}`, compact({email: email, firstname: first_name, lastname: last_name, phone:
          phone, hubspot_owner_id: owner_id})) }}'
    mapping: {id: id}
    scopes: [crm.objects.contacts.write]
    args_fixture: {email: ann@example.com, first_name: Ann}

  HUBSPOT_UPDATE_CONTACT:
    name: Update contact
    description: Change a contact's details.
    api: PATCH /crm/v3/objects/contacts/{id}
    parameters:
      - {name: id, required: true, description: The record's id.}
      - {name: email, description: The email address.}
      - {name: first_name, description: The first name.}
      - {name: last_name, description: The last name.}
      - {name: phone, description: The phone number.}
      - {name: owner_id, description: 'The id of its owner, from listing owners.'}
      - {name: values, type: object, additionalProperties: true, description: 'Further properties, by their internal names.'}
    sends:
      json:
        properties: '{{ merge(values || `{}`, compact({email: email, firstname: first_name, lastname: last_name, phone:
          phone, hubspot_owner_id: owner_id})) }}'
    mapping: {id: id, values: compact(properties)}
    scopes: [crm.objects.contacts.write]
    args_fixture: {id: '101', email: ann@example.com, first_name: Ann}

  HUBSPOT_SEARCH_COMPANIES:
    name: Search companies
    description: Find or list companies by name or domain, newest first.
    api: POST /crm/v3/objects/companies/search
    parameters:
      - {name: query, description: 'Words to look for. Without them, the newest are listed.'}
      - {name: filters, type: array, items: {type: object, additionalProperties: true}, description: 'Conditions that
          must all hold, such as [{"propertyName": "hubspot_owner_id", "operator": "EQ", "value": "7"}].'}
      - {name: limit, type: integer, minimum: 1, maximum: 100, default: 20, description: How many to return on a page.}
      - {name: cursor, description: The next_cursor of the page before.}
    sends:
      json:
        filterGroups:
          - {filters: '{{ filters }}'}
        properties: [name, domain, industry, city, country, hubspot_owner_id]
        sorts:
          - {propertyName: createdate, direction: DESCENDING}
        after: '{{ cursor }}'
    mapping:
      companies: 'results[].{id: id, values: compact(properties)}'
      total: total
      next_cursor: paging.next.after
    read_only: true
    important: true
    scopes: [crm.objects.companies.read]
    args_fixture: {query: acme}

  HUBSPOT_CREATE_COMPANY:
    name: Create company
    description: Create a company.
    api: POST /crm/v3/objects/companies
    parameters:
      - {name: name, required: true, description: The name.}
      - {name: domain, description: 'Its web domain, such as acme.com.'}
      - {name: phone, description: The phone number.}
      - {name: owner_id, description: 'The id of its owner, from listing owners.'}
      - {name: values, type: object, additionalProperties: true, description: 'Further properties, by their internal names.'}
    sends:
      json:
        properties: '{{ merge(values || `{}`, compact({name: name, domain: domain, phone: phone, hubspot_owner_id: owner_id}))
          }}'
    mapping: {id: id}
    scopes: [crm.objects.companies.write]
    args_fixture: {name: Acme}

  HUBSPOT_UPDATE_COMPANY:
    name: Update company
    description: Change a company's details.
    api: PATCH /crm/v3/objects/companies/{id}
    parameters:
      - {name: id, required: true, description: The record's id.}
      - {name: name, description: The name.}
      - {name: domain, description: 'Its web domain, such as acme.com.'}
      - {name: phone, description: The phone number.}
      - {name: owner_id, description: 'The id of its owner, from listing owners.'}
      - {name: values, type: object, additionalProperties: true, description: 'Further properties, by their internal names.'}
    sends:
      json:
        properties: '{{ merge(values || `{}`, compact({name: name, domain: domain, phone: phone, hubspot_owner_id: owner_id}))
          }}'
    mapping: {id: id, values: compact(properties)}
    scopes: [crm.objects.companies.write]
    args_fixture: {id: '101', name: Acme}

  HUBSPOT_SEARCH_DEALS:
    name: Search deals
    description: Find or list deals by name, stage or owner, newest first.
    keywords: [list open deals]
    api: POST /crm/v3/objects/deals/search
    parameters:
      - {name: query, description: 'Words to look for. Without them, the newest are listed.'}
      - {name: filters, type: array, items: {type: object, additionalProperties: true}, description: 'Conditions that
          must all hold, such as [{"propertyName": "hubspot_owner_id", "operator": "EQ", "value": "7"}].'}
      - {name: limit, type: integer, minimum: 1, maximum: 100, default: 20, description: How many to return on a page.}
      - {name: cursor, description: The next_cursor of the page before.}
    sends:
      json:
        filterGroups:
          - {filters: '{{ filters }}'}
        properties: [dealname, amount, dealstage, pipeline, closedate, hubspot_owner_id]
        sorts:
          - {propertyName: createdate, direction: DESCENDING}
        after: '{{ cursor }}'
    mapping:
      deals: 'results[].{id: id, values: compact(properties)}'
      total: total
      next_cursor: paging.next.after
    read_only: true
    important: true
    scopes: [crm.objects.deals.read]
    args_fixture: {query: acme}

  HUBSPOT_CREATE_DEAL:
    name: Create deal
    description: Create a deal.
    api: POST /crm/v3/objects/deals
    parameters:
      - {name: name, required: true, description: The name.}
      - {name: stage, required: true, description: 'The id of a stage, from listing pipelines.'}
      - {name: amount, description: 'The amount, such as 1500.00.'}
      - {name: pipeline, description: The id of its pipeline.}
      - {name: close_date, description: 'When it is to close, as in 2026-01-31T00:00:00Z.'}
      - {name: owner_id, description: 'The id of its owner, from listing owners.'}
      - {name: values, type: object, additionalProperties: true, description: 'Further properties, by their internal names.'}
    sends:
      json:
        properties: '{{ merge(values || `{}`, compact({dealname: name, dealstage: stage, amount: amount, pipeline: pipeline,
          closedate: close_date, hubspot_owner_id: owner_id})) }}'
    mapping: {id: id}
    scopes: [crm.objects.deals.write]
    args_fixture: {name: Acme, stage: appointmentscheduled}

  HUBSPOT_UPDATE_DEAL:
    name: Update deal
    description: Move a deal to another stage, or change its amount or details.
    api: PATCH /crm/v3/objects/deals/{id}
    parameters:
      - {name: id, required: true, description: The record's id.}
      - {name: name, description: The name.}
      - {name: stage, description: 'The id of a stage, from listing pipelines.'}
      - {name: amount, description: 'The amount, such as 1500.00.'}
      - {name: pipeline, description: The id of its pipeline.}
      - {name: close_date, description: 'When it is to close, as in 2026-01-31T00:00:00Z.'}
      - {name: owner_id, description: 'The id of its owner, from listing owners.'}
      - {name: values, type: object, additionalProperties: true, description: 'Further properties, by their internal names.'}
    sends:
      json:
        properties: '{{ merge(values || `{}`, compact({dealname: name, dealstage: stage, amount: amount, pipeline: pipeline,
          closedate: close_date, hubspot_owner_id: owner_id})) }}'
    mapping: {id: id, values: compact(properties)}
    scopes: [crm.objects.deals.write]
    args_fixture: {id: '101', name: Acme, stage: appointmentscheduled}

  HUBSPOT_GET_RECORD:
    name: Get record
    description: Read one contact, company, deal or note by its id.
    api: GET /crm/v3/objects/{kind}/{id}?properties={names}
    parameters:
      - {name: kind, type: string, enum: [contacts, companies, deals, notes], required: true, description: The kind of
          record.}
      - {name: id, required: true, description: The record's id.}
      - {name: names, type: array, items: {type: string}, description: The internal names of the properties to return.
          By default the main ones.}
    mapping: {id: id, values: compact(properties)}
    scopes: [crm.objects.contacts.read, crm.objects.companies.read, crm.objects.deals.read]
    args_fixture: {kind: contacts, id: '101'}

  HUBSPOT_ARCHIVE_RECORD:
    name: Archive record
    description: Delete a contact, company or deal. It stays in the recycle bin for 90 days.
    api: DELETE /crm/v3/objects/{kind}/{id}
    parameters:
      - {name: kind, type: string, enum: [contacts, companies, deals], required: true, description: The kind of record.}
      - {name: id, required: true, description: The record's id.}
    scopes: [crm.objects.contacts.write, crm.objects.companies.write, crm.objects.deals.write]
    args_fixture: {kind: contacts, id: '101'}

  HUBSPOT_ADD_NOTE:
    name: Add note
    description: Log a note on a contact, company or deal.
    api: POST /crm/v3/objects/notes
    parameters:
      - {name: kind, type: string, enum: [contacts, companies, deals], required: true, description: The kind of record.}
      - {name: id, required: true, description: The record's id.}
      - {name: text, required: true, description: The note.}
      - {name: time, required: true, description: 'When it happened, as in 2026-01-31T10:00:00Z.'}
    sends:
      json:
        associations:
          - to: {id: '{{ id }}'}
            types:
              - associationCategory: HUBSPOT_DEFINED
                associationTypeId: "{{ kind == 'contacts' && `202` || kind == 'companies' && `190` || `214` }}"
        properties: {hs_note_body: '{{ text }}', hs_timestamp: '{{ time }}'}
    mapping: {id: id}
    scopes: [crm.objects.contacts.write]
    args_fixture:
      kind: contacts
      id: '101'
      text: Called about the renewal.
      time: '2026-01-31T10:00:00Z'

  HUBSPOT_LIST_NOTES:
    name: List notes
    description: Read the notes on a contact, company or deal, newest first.
    api: POST /crm/v3/objects/notes/search
    parameters:
      - {name: kind, type: string, enum: [contacts, companies, deals], required: true, description: The kind of record.}
      - {name: id, required: true, description: The record's id.}
      - {name: limit, type: integer, minimum: 1, maximum: 100, default: 20, description: How many to return on a page.}
      - {name: cursor, description: The next_cursor of the page before.}
    sends:
      json:
        filterGroups:
          - filters:
              - propertyName: associations.{{ kind == 'contacts' && 'contact' || kind == 'deals' && 'deal' || 'company' }}
                operator: EQ
                value: '{{ id }}'
        properties: [hs_note_body]
        sorts:
          - {propertyName: hs_timestamp, direction: DESCENDING}
        after: '{{ cursor }}'
    mapping:
      notes: 'results[].{id: id, text: html_text(properties.hs_note_body), created_at: createdAt}'
      next_cursor: paging.next.after
    read_only: true
    scopes: [crm.objects.contacts.read]
    args_fixture: {kind: contacts, id: '101'}

  HUBSPOT_ASSOCIATE_RECORDS:
    name: Associate records
    description: Link two records, such as a contact and its company.
    keywords: [link, attach]
    api: PUT /crm/v4/objects/{kind}/{id}/associations/default/{to_kind}/{to_id}
    parameters:
      - {name: kind, type: string, enum: [contacts, companies, deals], required: true, description: The kind of record.}
      - {name: id, required: true, description: The record's id.}
      - {name: to_kind, type: string, enum: [contacts, companies, deals, notes], required: true, description: The kind
          of the other record.}
      - {name: to_id, required: true, description: The other record's id.}
    mapping: {status: status}
    destructive: false
    scopes: [crm.objects.contacts.write, crm.objects.companies.write, crm.objects.deals.write]
    args_fixture: {kind: contacts, id: '101', to_kind: companies, to_id: '202'}

  HUBSPOT_LIST_ASSOCIATIONS:
    name: List associations
    description: Get the ids of the records that are linked to one, such as the deals of a company.
    api: GET /crm/v4/objects/{kind}/{id}/associations/{to_kind}?after={cursor}
    parameters:
      - {name: kind, type: string, enum: [contacts, companies, deals], required: true, description: The kind of record.}
      - {name: id, required: true, description: The record's id.}
      - {name: to_kind, type: string, enum: [contacts, companies, deals, notes], required: true, description: The kind
          of the other record.}
      - {name: cursor, description: The next_cursor of the page before.}
    mapping: {ids: 'results[].toObjectId', next_cursor: paging.next.after}
    scopes: [crm.objects.contacts.read, crm.objects.companies.read, crm.objects.deals.read]
    args_fixture: {kind: contacts, id: '101', to_kind: companies}

  HUBSPOT_LIST_PIPELINES:
    name: List pipelines
    description: List the deal pipelines with the ids of their stages.
    api: GET /crm/v3/pipelines/deals
    mapping: {pipelines: 'results[].{id: id, label: label, stages: stages[].{id: id, label: label}}'}
    scopes: [crm.objects.deals.read]
    args_fixture: {}

  HUBSPOT_LIST_OWNERS:
    name: List owners
    description: List the users who can own records, with their ids.
    keywords: [sales reps]
    api: GET /crm/v3/owners?after={cursor}
    parameters:
      - {name: email, description: Only the owner with this email address.}
      - {name: cursor, description: The next_cursor of the page before.}
    mapping:
      owners: 'results[].{id: id, email: email, first_name: firstName, last_name: lastName}'
      next_cursor: paging.next.after
    scopes: [crm.objects.owners.read]
    args_fixture: {}

  HUBSPOT_LIST_PROPERTIES:
    name: List properties
    description: List the internal names of the properties that a kind of record has.
    keywords: [fields]
    api: GET /crm/v3/properties/{kind}
    parameters:
      - {name: kind, type: string, enum: [contacts, companies, deals], required: true, description: The kind of record.}
    mapping: {properties: 'results[?!hidden].{name: name, label: label, type: type}'}
    scopes: [crm.objects.contacts.read, crm.objects.companies.read, crm.objects.deals.read]
    args_fixture: {kind: contacts}

triggers:
  HUBSPOT_CONTACT_CREATED:
    name: Contact created
    description: A contact was created.
    poll:
      tool: HUBSPOT_SEARCH_CONTACTS
      arguments: {limit: 100, cursor: '{{ page_token }}'}
      every: '2m'
      items: contacts
      next_page: next_cursor
      newest_first: true
      max_pages: 10
    sample: {contacts: [{id: '101', values: {hubspot_owner_id: '7'}}]}

  HUBSPOT_DEAL_CREATED:
    name: Deal created
    description: A deal was created.
    poll:
      tool: HUBSPOT_SEARCH_DEALS
      arguments: {limit: 100, cursor: '{{ page_token }}'}
      every: '2m'
      items: deals
      next_page: next_cursor
      newest_first: true
      max_pages: 10
    sample: {deals: [{id: '101', values: {hubspot_owner_id: '7'}}]}

  HUBSPOT_DEAL_CHANGED:
    name: Deal changed
    description: A deal was created or changed, for example moved to another stage.
    poll:
      tool: HUBSPOT_SEARCH_DEALS
      arguments:
        filters: [{propertyName: hs_lastmodifieddate, operator: GTE, value: '{{ since_unix }}000'}]
        limit: 100
        cursor: '{{ page_token }}'
      every: '2m'
      items: deals
      changed: values
      next_page: next_cursor
    sample: {deals: [{id: '101', values: {dealname: Acme, dealstage: closedwon}}]}
