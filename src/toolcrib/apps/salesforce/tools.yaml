tools:
  SALESFORCE_QUERY:
    name: Query
    description: Run a SOQL query, to list, filter or count any records.
    keywords: [report]
    api: GET /query/?q={soql}
    parameters:
      - {name: soql, required: true, description: A SOQL query. Give it a LIMIT.}
    mapping:
      total: totalSize
      records: "map(&from_items(items(@)[?@[0] != 'attributes']), records || `[]`)"
      next_cursor: "split(nextRecordsUrl, '/')[-1]"
    important: true
    scopes: [api]
    args_fixture: {soql: 'SELECT Id, Name FROM Account LIMIT 20'}

  SALESFORCE_QUERY_NEXT_PAGE:
    name: Query next page
    description: Get the next page of a long result.
    api: GET /query/{cursor}
    parameters:
      - {name: cursor, required: true, description: The next_cursor of the page before.}
    mapping:
      total: totalSize
      records: "map(&from_items(items(@)[?@[0] != 'attributes']), records || `[]`)"
      next_cursor: "split(nextRecordsUrl, '/')[-1]"
    scopes: [api]
    args_fixture: {cursor: '01gD0000002HU6KIAW-2000'}

  SALESFORCE_SEARCH_RECORDS:
    name: Search records
    description: Find accounts, contacts, leads, opportunities and cases by name, email address or other words.
    keywords: [look up]
    api: GET /search/
    parameters:
      - {name: text, required: true, description: Words to look for.}
    sends:
      query:
        q: FIND {{ join('', ['{', escape(text, '?&|!{}[]()^~*:"+-'), '}']) }} IN ALL FIELDS RETURNING Account(Id, Name),
          Contact(Id, Name, Email), Lead(Id, Name, Email), Opportunity(Id, Name), Case(Id, Subject) LIMIT 50
    mapping:
      records: 'searchRecords[].{type: attributes.type, id: Id, name: Name || Subject, email: Email}'
    important: true
    scopes: [api]
    args_fixture: {text: acme}

  SALESFORCE_LIST_OPEN_OPPORTUNITIES:
    name: List open opportunities
    description: List the open opportunities, those that close soonest first.
    keywords: [pipeline, deals]
    api: GET /query/
    parameters:
      - {name: account_id, description: The id of its account.}
      - {name: limit, type: integer, minimum: 1, maximum: 200, default: 20, description: How many to return.}
    sends:
      query:
        q: >-
          SELECT Id, Name, StageName, Amount, CloseDate, Account.Name FROM Opportunity WHERE IsClosed = false{{
          account_id && join('', [' AND AccountId = ', quote(account_id)]) }} ORDER BY CloseDate LIMIT {{ limit }}
    mapping:
      opportunities: 'records[].{id: Id, name: Name, stage: StageName, amount: Amount, close_date: CloseDate, account:
        Account.Name}'
    scopes: [api]
    args_fixture: {}

  SALESFORCE_GET_RECORD:
    name: Get record
    description: Read one record by its id, with every field that has a value.
    api: GET /sobjects/{object}/{id}
    parameters:
      - {name: object, required: true, description: "The object's API name, such as Account, Contact, Opportunity or Invoice__c."}
      - {name: id, required: true, description: The record's id.}
    mapping: "compact(from_items(items(@)[?@[0] != 'attributes']))"
    scopes: [api]
    args_fixture: {object: Account, id: '001D000000IqhSLIAZ'}

  SALESFORCE_CREATE_RECORD:
    name: Create record
    description: Create a record of any object, such as an account or a custom object.
    api: POST /sobjects/{object}/
    parameters:
      - {name: object, required: true, description: "The object's API name, such as Account, Contact, Opportunity or Invoice__c."}
      - {name: values, type: object, additionalProperties: true, required: true, description: Values by the fields' API
          names.}
    sends: {json: '{{ values }}'}
    mapping: {id: id}
    scopes: [api]
    args_fixture: {object: Account, values: {Name: Acme}}

  SALESFORCE_UPDATE_RECORD:
    name: Update record
    description: Change fields of any record, such as the stage of an opportunity or the status of a lead or case.
    keywords: [update an opportunity, contact, account]
    api: PATCH /sobjects/{object}/{id}
    parameters:
      - {name: object, required: true, description: "The object's API name, such as Account, Contact, Opportunity or Invoice__c."}
      - {name: id, required: true, description: The record's id.}
      - {name: values, type: object, additionalProperties: true, required: true, description: Values by the fields' API
          names.}
    sends: {json: '{{ values }}'}
    important: true
    scopes: [api]
    args_fixture: {object: Account, id: '001D000000IqhSLIAZ', values: {Name: Acme}}

  SALESFORCE_DELETE_RECORD:
    name: Delete record
    description: Move a record to the recycle bin.
    api: DELETE /sobjects/{object}/{id}
    parameters:
      - {name: object, required: true, description: "The object's API name, such as Account, Contact, Opportunity or Invoice__c."}
      - {name: id, required: true, description: The record's id.}
    scopes: [api]
    args_fixture: {object: Account, id: '001D000000IqhSLIAZ'}

  SALESFORCE_CREATE_LEAD:
    name: Create lead
    description: Create a lead.
    keywords: [prospect]
    api: POST /sobjects/Lead/
    parameters:
      - {name: last_name, required: true, description: The last name.}
      - {name: company, required: true, description: The company's name.}
      - {name: first_name, description: The first name.}
      - {name: email, description: The email address.}
      - {name: phone, description: The phone number.}
      - {name: values, type: object, additionalProperties: true, description: "Further values, by the fields' API names."}
    sends:
      json: '{{ merge(values || `{}`, compact({LastName: last_name, Company: company, FirstName: first_name, Email: email,
        Phone: phone})) }}'
    mapping: {id: id}
    scopes: [api]
    args_fixture: {last_name: Lee, company: Acme, first_name: Ann}

  SALESFORCE_CREATE_CONTACT:
    name: Create contact
    description: Create a contact.
    api: POST /sobjects/Contact/
    parameters:
      - {name: last_name, required: true, description: The last name.}
      - {name: first_name, description: The first name.}
      - {name: email, description: The email address.}
      - {name: phone, description: The phone number.}
      - {name: account_id, description: The id of its account.}
      - {name: values, type: object, additionalProperties: true, description: "Further values, by the fields' API names."}
    sends:
      json: '{{ merge(values || `{}`, compact({LastName: last_name, FirstName: first_name, Email: email, Phone: phone,
        AccountId: account_id})) }}'
    mapping: {id: id}
    scopes: [api]
    args_fixture: {last_name: Lee, first_name: Ann}

  SALESFORCE_CREATE_OPPORTUNITY:
    name: Create opportunity
    description: Create an opportunity.
    keywords: [deal]
    api: POST /sobjects/Opportunity/
    parameters:
      - {name: name, required: true, description: The name.}
      - {name: stage, required: true, description: The stage's name.}
      - {name: close_date, required: true, description: 'When it is to close, as in 2026-01-31.'}
      - {name: amount, type: number, description: The amount.}
      - {name: account_id, description: The id of its account.}
      - {name: values, type: object, additionalProperties: true, description: "Further values, by the fields' API names."}
    sends:
      json: '{{ merge(values || `{}`, compact({Name: name, StageName: stage, CloseDate: close_date, Amount: amount, AccountId:
        account_id})) }}'
    mapping: {id: id}
    scopes: [api]
    args_fixture: {name: Acme renewal, stage: Prospecting, close_date: '2026-01-31'}

  SALESFORCE_CREATE_CASE:
    name: Create case
    description: Open a support case.
    keywords: [ticket]
    api: POST /sobjects/Case/
    parameters:
      - {name: subject, required: true, description: The subject.}
      - {name: description, description: The details.}
      - {name: priority, description: 'The priority, such as High.'}
      - {name: contact_id, description: The id of its contact.}
      - {name: account_id, description: The id of its account.}
      - {name: values, type: object, additionalProperties: true, description: "Further values, by the fields' API names."}
    sends:
      json: '{{ merge(values || `{}`, compact({Subject: subject, Description: description, Priority: priority, ContactId:
        contact_id, AccountId: account_id})) }}'
    mapping: {id: id}
    scopes: [api]
    args_fixture: {subject: Call about the renewal}

  SALESFORCE_CREATE_TASK:
    name: Create task
    description: Create a follow-up task.
    keywords: [activity, reminder]
    api: POST /sobjects/Task/
    parameters:
      - {name: subject, required: true, description: The subject.}
      - {name: description, description: The details.}
      - {name: due_date, description: 'The due date, as in 2026-01-31.'}
      - {name: person_id, description: The id of the contact or lead that it concerns.}
      - {name: related_id, description: 'The id of the account, opportunity or case that it concerns.'}
      - {name: values, type: object, additionalProperties: true, description: "Further values, by the fields' API names."}
    sends:
      json: '{{ merge(values || `{}`, compact({Subject: subject, Description: description, ActivityDate: due_date, WhoId:
        person_id, WhatId: related_id})) }}'
    mapping: {id: id}
    scopes: [api]
    args_fixture: {subject: Call about the renewal}

  SALESFORCE_LIST_OBJECTS:
    name: List objects
    description: List the API names of the objects that people work with, custom ones included.
    api: GET /sobjects
    mapping: {objects: 'sobjects[?queryable && layoutable].{name: name, label: label}'}
    scopes: [api]
    args_fixture: {}

  SALESFORCE_DESCRIBE_OBJECT:
    name: Describe object
    description: "List an object's fields, with their API names, types and picklist values."
    keywords: [schema]
    api: GET /sobjects/{object}/describe
    parameters:
      - {name: object, required: true, description: "The object's API name, such as Account, Contact, Opportunity or Invoice__c."}
    mapping:
      name: name
      fields: 'compact(fields[].{name: name, type: type, required: createable && !nillable && !defaultedOnCreate || `null`,
        refers_to: referenceTo, values: picklistValues[?active].value})'
    scopes: [api]
    args_fixture: {object: Account}

triggers:
  SALESFORCE_LEAD_CREATED:
    name: Lead created
    description: A lead was created.
    poll:
      tool: SALESFORCE_QUERY
      arguments:
        soql: SELECT Id, Name, Company, Email, CreatedDate FROM Lead
          WHERE CreatedDate >= {{ page_token || since }} ORDER BY CreatedDate
      every: '5m'
      items: records
      id: Id
      next_page: next_cursor && records[-1].CreatedDate
    sample: {records: [{Id: '00Q5e000001', Name: Ann Lee, Company: Acme}]}

  SALESFORCE_CASE_CREATED:
    name: Case created
    description: A case was opened.
    poll:
      tool: SALESFORCE_QUERY
      arguments:
        soql: SELECT Id, CaseNumber, Subject, Priority, CreatedDate FROM Case
          WHERE CreatedDate >= {{ page_token || since }} ORDER BY CreatedDate
      every: '5m'
      items: records
      id: Id
      next_page: next_cursor && records[-1].CreatedDate
    sample: {records: [{Id: '00Q5e000001', Subject: The logo is blurred}]}

  SALESFORCE_OPPORTUNITY_CHANGED:
    name: Opportunity changed
    description: An opportunity was created, or its stage, amount or close date changed.
    poll:
      tool: SALESFORCE_QUERY
      arguments:
        soql: SELECT Id, OpportunityId, Opportunity.Name, StageName, Amount, CreatedDate FROM OpportunityHistory
          WHERE CreatedDate >= {{ page_token || since }} ORDER BY CreatedDate
      every: '5m'
      items: records
      id: Id
      next_page: next_cursor && records[-1].CreatedDate
    sample: {records: [{Id: '00Q5e000001', StageName: Prospecting}]}
