# Plain requests that name the service, each with the tools that would be right. They are model-labelled, and were written
# from the tools' names alone, before any search was run. Descriptions may be tuned on `tuning`. Never tune on `set aside`.
tuning:
  airtable:
    list my Airtable bases: LIST_BASES
    add a row to an Airtable table: CREATE_RECORD
    find records in Airtable: LIST_RECORDS
    change a record in Airtable: UPDATE_RECORD
    add a column to an Airtable table: CREATE_FIELD
    comment on an Airtable record: ADD_COMMENT
  asana:
    create a task in Asana: CREATE_TASK
    mark an Asana task as done: UPDATE_TASK
    show my tasks in Asana: LIST_ASSIGNED_TASKS
    move an Asana task to another section: MOVE_TASK
    list the projects in Asana: LIST_PROJECTS
    add a subtask in Asana: CREATE_SUBTASK
  discord:
    post a message in a Discord channel: SEND_MESSAGE
    read the latest Discord messages: LIST_MESSAGES
    give a Discord member a role: ADD_MEMBER_ROLE
    start a thread on Discord: CREATE_THREAD
    find a user on a Discord server: SEARCH_MEMBERS
    react to a Discord message: ADD_REACTION
  gitea:
    open an issue in Gitea: CREATE_ISSUE
    close a Gitea issue: UPDATE_ISSUE
    merge a pull request on Gitea: MERGE_PULL_REQUEST
    read a file from a Gitea repository: GET_FILE
    show the open Gitea pull requests: LIST_PULL_REQUESTS
    label a Gitea issue: ADD_LABELS
  github:
    create a GitHub issue: CREATE_ISSUE
    list the open issues of a GitHub repo: LIST_ISSUES
    open a pull request on GitHub: CREATE_PULL_REQUEST
    approve a GitHub pull request: REVIEW_PULL_REQUEST
    comment on a GitHub issue: ADD_COMMENT
    commit a file to GitHub: WRITE_FILE
  gitlab:
    open a merge request in GitLab: CREATE_MERGE_REQUEST
    merge a GitLab merge request: ACCEPT_MERGE_REQUEST
    show the log of a GitLab job: GET_JOB_LOG
    list failed GitLab pipelines: LIST_PIPELINES
    close an issue in GitLab: UPDATE_ISSUE
    list my GitLab projects: LIST_PROJECTS
  gmail:
    send an email with Gmail: SEND_EMAIL
    find unread mail in Gmail: SEARCH_EMAILS
    reply to a Gmail message: REPLY_TO_EMAIL
    write a draft in Gmail: CREATE_DRAFT
    archive a Gmail conversation: LABEL_THREAD
    read a Gmail message: GET_EMAIL GET_THREAD
  google_calendar:
    schedule a meeting in Google Calendar: CREATE_EVENT QUICK_ADD_EVENT
    what is on my Google Calendar today: LIST_EVENTS
    cancel a Google Calendar event: DELETE_EVENT
    reschedule a meeting in Google Calendar: UPDATE_EVENT
    find free time in Google Calendar: GET_BUSY_TIMES
    list my Google calendars: LIST_CALENDARS
  google_drive:
    find a file in Google Drive: SEARCH_FILES
    share a Google Drive file with someone: SHARE_FILE
    make a folder in Google Drive: CREATE_FOLDER
    read a document from Google Drive: READ_DOCUMENT
    delete a file from Google Drive: TRASH_FILE
    see who has access to a Google Drive file: LIST_PERMISSIONS
  google_sheets:
    add a row to a Google Sheet: APPEND_ROWS
    read the data in a Google Sheet: READ_ROWS READ_RANGES
    change a cell in Google Sheets: UPDATE_CELLS
    create a new Google spreadsheet: CREATE_SPREADSHEET
    find and replace in Google Sheets: REPLACE_TEXT
    add a tab in Google Sheets: ADD_TAB
  hubspot:
    add a contact to HubSpot: CREATE_CONTACT
    find a company in HubSpot: SEARCH_COMPANIES
    move a HubSpot deal to another stage: UPDATE_DEAL
    log a note in HubSpot: ADD_NOTE
    list the open deals in HubSpot: SEARCH_DEALS
    link a HubSpot contact to a company: ASSOCIATE_RECORDS
  jira:
    create a Jira ticket: CREATE_ISSUE
    move a Jira issue to done: TRANSITION_ISSUE
    assign a Jira ticket to someone: ASSIGN_ISSUE
    find my open Jira issues: SEARCH_ISSUES
    comment on a Jira ticket: ADD_COMMENT
    log time in Jira: LOG_WORK
  linear:
    file a bug in Linear: CREATE_ISSUE
    show my Linear issues: LIST_MY_ISSUES
    change the status of a Linear issue: UPDATE_ISSUE
    list the Linear teams: LIST_TEAMS
    comment on a Linear issue: ADD_COMMENT
    show the current Linear cycle: LIST_CYCLES
  notion:
    find a page in Notion: SEARCH
    read a Notion page: READ_PAGE
    create a page in Notion: CREATE_PAGE
    add text to the end of a Notion page: APPEND_TO_PAGE
    list the rows of a Notion database: QUERY_DATABASE
    delete a Notion page: TRASH_PAGE
  outlook:
    send an email from Outlook: SEND_EMAIL
    check my Outlook inbox: LIST_EMAILS
    book a meeting in Outlook: CREATE_EVENT
    accept an Outlook invitation: RESPOND_TO_EVENT
    forward an Outlook message: FORWARD_EMAIL
    show my Outlook calendar: LIST_EVENTS
  salesforce:
    run a SOQL query in Salesforce: QUERY
    add a lead to Salesforce: CREATE_LEAD
    find an account in Salesforce: SEARCH_RECORDS
    update a Salesforce opportunity: UPDATE_RECORD
    open a case in Salesforce: CREATE_CASE
    list the fields of a Salesforce object: DESCRIBE_OBJECT
  slack:
    send a Slack message: SEND_MESSAGE
    read the history of a Slack channel: LIST_MESSAGES
    list the Slack channels: LIST_CHANNELS
    look up a Slack user by email: FIND_USER_BY_EMAIL
    invite someone to a Slack channel: INVITE_TO_CHANNEL
    edit a Slack message: UPDATE_MESSAGE
  stripe:
    refund a Stripe payment: CREATE_REFUND
    find a customer in Stripe: SEARCH_CUSTOMERS LIST_CUSTOMERS
    cancel a Stripe subscription: CANCEL_SUBSCRIPTION END_SUBSCRIPTION_NOW
    show unpaid Stripe invoices: LIST_INVOICES
    make a Stripe payment link: CREATE_PAYMENT_LINK
    check the Stripe balance: GET_BALANCE
  twilio:
    send a text message with Twilio: SEND_SMS
    call a phone number with Twilio: MAKE_CALL
    list recent Twilio messages: LIST_MESSAGES
    hang up a Twilio call: END_CALL
    show my Twilio numbers: LIST_PHONE_NUMBERS
    send a WhatsApp message through Twilio: SEND_WHATSAPP_MESSAGE
  zendesk:
    open a Zendesk ticket: CREATE_TICKET
    answer a customer in Zendesk: REPLY_TO_TICKET
    find open tickets in Zendesk: SEARCH_TICKETS
    solve a Zendesk ticket: UPDATE_TICKET
    leave an internal note in Zendesk: ADD_INTERNAL_NOTE
    search the Zendesk help center: SEARCH_ARTICLES
set aside:
  airtable:
    show the tables in an Airtable base: LIST_TABLES
    delete a record from Airtable: DELETE_RECORD
    get one Airtable record: GET_RECORD
    create a new table in Airtable: CREATE_TABLE
    insert a new record into Airtable: CREATE_RECORD
    read the comments on an Airtable record: LIST_COMMENTS
  asana:
    delete a task in Asana: DELETE_TASK
    list the tasks of an Asana project: LIST_TASKS
    start a new Asana project: CREATE_PROJECT
    leave a comment on an Asana task: ADD_COMMENT
    change the due date of an Asana task: UPDATE_TASK
    get the details of an Asana task: GET_TASK
  discord:
    send a message on Discord: SEND_MESSAGE
    list the channels of a Discord server: LIST_CHANNELS
    remove a message from Discord: DELETE_MESSAGE
    create a Discord channel: CREATE_CHANNEL
    take a role away from a Discord member: REMOVE_MEMBER_ROLE
    list my Discord servers: LIST_SERVERS
  gitea:
    list the issues in a Gitea repository: LIST_ISSUES
    create a branch in Gitea: CREATE_BRANCH
    show the diff of a Gitea pull request: GET_PULL_REQUEST_DIFF
    find a repository on Gitea: SEARCH_REPOSITORIES
    add a comment to a Gitea issue: ADD_COMMENT
    show recent commits in Gitea: LIST_COMMITS
  github:
    merge a GitHub PR: MERGE_PULL_REQUEST
    search the code on GitHub: SEARCH_CODE
    close an issue on GitHub: UPDATE_ISSUE
    read the README of a GitHub repository: GET_FILE
    list my GitHub repositories: LIST_REPOSITORIES
    show the GitHub Actions runs: LIST_WORKFLOW_RUNS
  gitlab:
    create an issue in GitLab: CREATE_ISSUE
    list the open GitLab merge requests: LIST_MERGE_REQUESTS
    approve a merge request on GitLab: APPROVE_MERGE_REQUEST
    get a file from a GitLab project: GET_FILE
    comment on a GitLab merge request: ADD_COMMENT
    make a new branch in GitLab: CREATE_BRANCH
  gmail:
    search my Gmail: SEARCH_EMAILS
    email someone from Gmail: SEND_EMAIL
    download an attachment from Gmail: GET_ATTACHMENT
    create a Gmail label: CREATE_LABEL
    delete an email in Gmail: TRASH_THREAD
    show my Gmail drafts: LIST_DRAFTS
  google_calendar:
    create an event in Google Calendar: CREATE_EVENT
    list upcoming Google Calendar events: LIST_EVENTS
    delete a meeting from Google Calendar: DELETE_EVENT
    check someone's availability in Google Calendar: GET_BUSY_TIMES
    change the location of a Google Calendar event: UPDATE_EVENT
    get the details of a Google Calendar event: GET_EVENT
  google_drive:
    list the files in a Google Drive folder: LIST_FILES
    download a file from Google Drive: DOWNLOAD_FILE
    rename a Google Drive file: RENAME_FILE
    move a file to another Google Drive folder: MOVE_FILE
    make a copy of a Google Drive document: COPY_FILE
    stop sharing a Google Drive file: REMOVE_PERMISSION
  google_sheets:
    append data to a Google spreadsheet: APPEND_ROWS
    clear a range in Google Sheets: CLEAR_CELLS
    delete rows from a Google Sheet: DELETE_ROWS
    get the values of a range in Google Sheets: READ_ROWS READ_RANGES
    write values to a Google Sheet: UPDATE_CELLS APPEND_ROWS
    rename a tab in Google Sheets: RENAME_TAB
  hubspot:
    look up a contact in HubSpot: SEARCH_CONTACTS
    create a deal in HubSpot: CREATE_DEAL
    change a HubSpot contact's phone number: UPDATE_CONTACT
    add a new company to HubSpot: CREATE_COMPANY
    show the HubSpot pipelines: LIST_PIPELINES
    delete a HubSpot contact: ARCHIVE_RECORD
  jira:
    report a bug in Jira: CREATE_ISSUE
    get the details of a Jira issue: GET_ISSUE
    search Jira with JQL: SEARCH_ISSUES
    list the Jira projects: LIST_PROJECTS
    edit the description of a Jira issue: UPDATE_ISSUE
    read the comments on a Jira issue: LIST_COMMENTS
  linear:
    create a Linear issue: CREATE_ISSUE
    search for an issue in Linear: SEARCH_ISSUES
    assign a Linear issue to someone: UPDATE_ISSUE
    list the projects in Linear: LIST_PROJECTS
    archive a Linear issue: ARCHIVE_ISSUE
    get the details of a Linear ticket: GET_ISSUE
  notion:
    search Notion: SEARCH
    add a row to a Notion database: ADD_DATABASE_ROW
    comment on a Notion page: ADD_COMMENT
    get the content of a Notion page: READ_PAGE
    change a property of a Notion page: UPDATE_PAGE_PROPERTIES
    list the people in Notion: LIST_USERS
  outlook:
    reply to an email in Outlook: REPLY_TO_EMAIL
    search my Outlook mail: SEARCH_EMAILS
    mark an Outlook email as read: MARK_EMAIL
    cancel a meeting in Outlook: DELETE_EVENT
    move an Outlook email to a folder: MOVE_EMAIL
    draft an email in Outlook: CREATE_DRAFT
  salesforce:
    create a contact in Salesforce: CREATE_CONTACT
    show the open Salesforce opportunities: LIST_OPEN_OPPORTUNITIES
    delete a Salesforce record: DELETE_RECORD
    search Salesforce for a customer: SEARCH_RECORDS
    add a follow-up task in Salesforce: CREATE_TASK
    get a Salesforce record by its id: GET_RECORD
  slack:
    post to a Slack channel: SEND_MESSAGE
    search for a message in Slack: SEARCH_MESSAGES
    add an emoji reaction in Slack: ADD_REACTION
    read the replies in a Slack thread: GET_THREAD
    create a channel in Slack: CREATE_CHANNEL
    schedule a Slack message for tomorrow: SCHEDULE_MESSAGE
  stripe:
    create a Stripe customer: CREATE_CUSTOMER
    list recent Stripe payments: LIST_PAYMENTS
    send a Stripe invoice: SEND_INVOICE
    subscribe a customer in Stripe: CREATE_SUBSCRIPTION
    add a product to Stripe: CREATE_PRODUCT
    show the Stripe disputes: LIST_DISPUTES
  twilio:
    send an SMS with Twilio: SEND_SMS
    show the Twilio call history: LIST_CALLS
    check whether a Twilio message was delivered: GET_MESSAGE
    check my Twilio balance: GET_BALANCE
    find an available Twilio phone number: SEARCH_AVAILABLE_NUMBERS
    make a Twilio voice call: MAKE_CALL
  zendesk:
    create a support ticket in Zendesk: CREATE_TICKET
    get a Zendesk ticket: GET_TICKET
    read the comments on a Zendesk ticket: LIST_COMMENTS
    change the priority of a Zendesk ticket: UPDATE_TICKET
    tag a Zendesk ticket: ADD_TAGS
    find a user in Zendesk: SEARCH_USERS
