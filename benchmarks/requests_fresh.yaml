# Held-out requests in the form of `requests.yaml`, also model-labelled. Their author saw only the APIs' operations,
# and neither the ranking, the vocabulary nor the other requests. Those that `requests.yaml` also has were removed.
# Never tune on these.
gitea:
  plain:
    list the branches of a repo: GET /repos/*/*/branches
    fork a repo: POST /repos/*/*/forks
    remove someone from a team: DELETE /teams/*/members/*
    list an issue's comments: GET /repos/*/*/issues/*/comments
  worded:
    the export button crashes the app, write that up as a bug: POST /repos/*/*/issues
    PR 58 has two approvals, go ahead and land it: POST /repos/*/*/pulls/*/merge
    'I spent 90 minutes on #212 this morning, put that down': POST /repos/*/*/issues/*/times
    people keep pushing straight to main and it has to stop: POST /repos/*/*/branch_protections
    bring our old GitLab project over here with its history: POST /repos/migrate
    what does config/app.ini say on the develop branch?: GET /repos/*/*/raw/*, GET /repos/*/*/contents/*, GET /repos/*/*/contents-ext/*, GET /repos/*/*/media/*
    give Marta write access to the billing repo: PUT /repos/*/*/collaborators/*
    anything new for me since yesterday?: GET /notifications, GET /notifications/new
    '#77 is fixed, close it': PATCH /repos/*/*/issues/*
    which files does this PR touch?: GET /repos/*/*/pulls/*/files
    our mirror is three days behind, refresh it now: POST /repos/*/*/mirror-sync, POST /repos/*/*/push_mirrors-sync
    is CI green on the latest commit?: GET /repos/*/*/commits/*/status, GET /repos/*/*/commits/*/statuses, GET /repos/*/*/statuses/*
    we can't start issue 40 until 35 is done, record that: POST /repos/*/*/issues/*/dependencies, POST /repos/*/*/issues/*/blocks
github:
  plain:
    open a pull request: POST /repos/*/*/pulls
    list a repo's releases: GET /repos/*/*/releases
    add a label to an issue: POST /repos/*/*/issues/*/labels
  worded:
    two jobs flaked, run just those again: POST /repos/*/*/actions/runs/*/rerun-failed-jobs, POST /repos/*/*/actions/jobs/*/rerun
    where do we still call parseLegacyToken?: GET /search/code
    ask Devon to take a look at my PR: POST /repos/*/*/pulls/*/requested_reviewers
    what changed between v2.3 and v2.4?: GET /repos/*/*/compare/*, GET /repos/*/*/compare/*...*
    my fork is 40 commits behind the original: POST /repos/*/*/merge-upstream
    are any of the packages we depend on vulnerable?: GET /repos/*/*/dependabot/alerts, GET /orgs/*/dependabot/alerts
    'looks good to me, approve #481': POST /repos/*/*/pulls/*/reviews
    what's on my plate across all my repos?: GET /issues, GET /user/issues, GET /search/issues
    this thread has turned into a flame war, don't let anyone else post: PUT /repos/*/*/issues/*/lock
    the pipeline needs the npm token, store it somewhere safe: PUT /repos/*/*/actions/secrets/*
    make this repo private: PATCH /repos/*/*
    how many people visited the project this week?: GET /repos/*/*/traffic/views
    'tell the reporter on #930 that a fix is coming Friday': POST /repos/*/*/issues/*/comments
    kick off the nightly build by hand: POST /repos/*/*/actions/workflows/*/dispatches
stripe:
  plain:
    delete a coupon: DELETE /v1/coupons/*
    cancel a payout: POST /v1/payouts/*/cancel
  worded:
    she was billed twice, give her the second one back: POST /v1/refunds, POST /v1/charges/*/refund, POST /v1/charges/*/refunds
    Acme is leaving us, stop their monthly billing: DELETE /v1/subscriptions/*, DELETE /v1/customers/*/subscriptions/*
    what will this customer owe next month?: GET /v1/invoices/upcoming
    do we have anyone with the email jo@example.com?: GET /v1/customers/search, GET /v1/customers
    move them from Basic up to Pro: POST /v1/subscriptions/*, POST /v1/subscription_items/*, POST /v1/customers/*/subscriptions/*
    fight this chargeback, I have the delivery receipt: POST /v1/disputes/*, POST /v1/charges/*/dispute
    the order shipped, so take the money we put on hold: POST /v1/payment_intents/*/capture, POST /v1/charges/*/capture
    set up 20% off for Black Friday: POST /v1/coupons
    which cards does he have on file?: GET /v1/customers/*/payment_methods, GET /v1/customers/*/cards, GET /v1/customers/*/sources
    send $5,000 to our bank account: POST /v1/payouts
    they went bankrupt and will never pay that invoice, write it off: POST /v1/invoices/*/mark_uncollectible
    let users manage their own plan and card without emailing us: POST /v1/billing_portal/sessions
slack:
  plain:
    remove a reaction: POST /reactions.remove
    get a user's profile: GET /users.profile.get, GET /users.info
  worded:
    'catch me up on #incidents since this morning': GET /conversations.history
    oops, I wrote Tuesday in that post and meant Thursday: POST /chat.update
    'have this go out in #general at 9 tomorrow': POST /chat.scheduleMessage
    I need two hours without any pings: POST /dnd.setSnooze
    is Priya online?: GET /users.getPresence
    someone mentioned the wifi password last month, can you find it?: GET /search.messages
    'get the new designer into #brand': POST /conversations.invite, POST /admin.conversations.invite
    set my status to on vacation with a palm tree: POST /users.profile.set
    what did people answer under my question?: GET /conversations.replies
    nudge me at 4 to submit my timesheet: POST /reminders.add
    'who''s in #leadership?': GET /conversations.members
    Tom's phone was stolen, sign him out everywhere: POST /admin.users.session.reset
    I want a link to that message for the postmortem doc: GET /chat.getPermalink
discord:
  plain:
    list the server's members: GET /guilds/*/members
    list pinned messages: GET /channels/*/messages/pins, GET /channels/*/pins
  worded:
    'tell everyone in #announcements the patch is live': POST /channels/*/messages
    make Kai a moderator: PUT /guilds/*/members/*/roles/*
    I need a link so my friends can join: POST /channels/*/invites
    put game night on the calendar for Saturday at 8: POST /guilds/*/scheduled-events
    time him out for ten minutes: PATCH /guilds/*/members/*
    block slurs automatically before anyone sees them: POST /guilds/*/auto-moderation/rules
    chat is going too fast, turn on slow mode: PATCH /channels/*
    clear out everybody who hasn't been around for 30 days: POST /guilds/*/prune
    add a /roll slash command to my bot: POST /applications/*/commands, POST /applications/*/guilds/*/commands
    who picked pizza in the poll?: GET /channels/*/polls/*/answers/*
box:
  plain:
    make a new folder: POST /folders
    delete a webhook: DELETE /webhooks/*
    list a file's versions: GET /files/*/versions
  worded:
    where did the Q3 budget spreadsheet end up?: GET /search
    I deleted the contract by accident, can I get it back?: POST /files/*
    let our accountant edit everything in Taxes 2024: POST /collaborations
    what's inside the Marketing folder?: GET /folders/*/items
    get the NDA signed by the vendor: POST /sign_requests
    give me a link to this deck that anyone can open: PUT /files/*
    today's edits ruined it, go back to yesterday's version: POST /files/*/versions/current
    Dana is leaving, hand all her stuff to her manager: PUT /users/*/folders/0
    save this PDF from my desktop into Receipts: POST /files/content
    what was I working on earlier?: GET /recent_items
    what does this lease say about ending early?: POST /ai/ask
    the contractor's done, take away his access to the project folder: DELETE /collaborations/*
    how much of my storage have I used?: GET /users/me
docker:
  plain:
    inspect a network: GET /networks/*
    tag an image: POST /images/*/tag
    delete a secret: DELETE /secrets/*
  worded:
    pull postgres:16: POST /images/create
    how much memory is redis using right now?: GET /containers/*/stats
    it's hung and ignores stop, just force it: POST /containers/*/kill
    scale the workers to five replicas: POST /services/*/update
    I have dozens of exited containers lying around, clean them up: POST /containers/prune
    what IP address did the db container get?: GET /containers/*/json
    copy nginx.conf out of the container to my machine: GET /containers/*/archive
    publish myapp:1.4 to our registry: POST /images/*/push
    the app can't reach the database because it's not on the backend network: POST /networks/*/connect
    which layer makes this image so huge?: GET /images/*/history
    drain that machine before we patch it: POST /nodes/*/update
jira:
  plain:
    attach a file to an issue: POST /api/2/issue/*/attachments
  worded:
    move PAY-142 to Done: POST /api/2/issue/*/transitions
    which of my tickets are still open?: GET /api/2/search, POST /api/2/search
    hand this one over to Luis: PUT /api/2/issue/*/assignee
    put three hours on OPS-77 for yesterday: POST /api/2/issue/*/worklog
    WEB-12 is a duplicate of WEB-9, connect the two: POST /api/2/issueLink
    keep me posted whenever this ticket changes: POST /api/2/issue/*/watchers
    bump the priority on this bug to highest: PUT /api/2/issue/*
    what's APP-301 about?: GET /api/2/issue/*
    how much is still unfinished for the 4.2 release?: GET /api/2/version/*/unresolvedIssueCount
    leave a note on the ticket that we're waiting for the customer: POST /api/2/issue/*/comment
    save this query so I can reuse it at standup: POST /api/2/filter
    turn these twelve action items into tickets: POST /api/2/issue/bulk
    we shipped 3.0 today, mark it released: PUT /api/2/version/*
    why can't I edit anything in this project, what am I allowed to do?: GET /api/2/mypermissions
xero:
  plain:
    create an invoice: PUT /Invoices, POST /Invoices
    list contacts: GET /Contacts
    update a quote: POST /Quotes/*
  worded:
    Harlow Ltd just paid INV-0231, record it: POST /Payments, PUT /Payments
    how much does this client owe us and how late is it?: GET /Reports/AgedReceivablesByContact
    they say they never got the invoice, send it again: POST /Invoices/*/Email
    I moved 10k from checking to savings: PUT /BankTransfers
    bill them the same retainer on the first of every month: PUT /RepeatingInvoices, POST /RepeatingInvoices
    our supplier has a new address: POST /Contacts/*
    the customer returned two chairs, so knock that off what they owe: PUT /CreditNotes, POST /CreditNotes
    who changed this invoice, and when?: GET /Invoices/*/History
    I bought printer paper with the company debit card, enter that: PUT /BankTransactions, POST /BankTransactions
    draw up an estimate for the kitchen job: PUT /Quotes, POST /Quotes
    I need a printable copy of INV-0198: GET /Invoices/*/pdf
netlify:
  plain:
    delete a DNS record: DELETE /dns_zones/*/dns_records/*
    list a site's forms: GET /sites/*/forms
    list team members: GET /*/members
  worded:
    the last release broke the homepage, put the previous one back: PUT /sites/*/rollback, POST /sites/*/deploys/*/restore
    has anyone filled in the contact form this week?: GET /forms/*/submissions, GET /sites/*/submissions
    visitors are still seeing the old stylesheet: POST /purge
    I changed some content in the CMS, rebuild the site: POST /sites/*/builds
    the browser says my site is not secure: POST /sites/*/ssl, GET /sites/*/ssl
    add MAPS_API_KEY for production: POST /accounts/*/env, PATCH /accounts/*/env/*
    send half the visitors to the redesign branch: POST /sites/*/traffic_splits
    put the analytics script on every page: POST /sites/*/snippets
    freeze what's live so new pushes don't replace it: POST /deploys/*/lock
    add an MX entry so our email works: POST /dns_zones/*/dns_records
    did my latest push go live?: GET /sites/*/deploys, GET /sites/*/deploys/*, GET /deploys/*
    invite Noor to our team: POST /*/members
    take the campaign site offline for now but don't delete it: PUT /sites/*/disable
harbor:
  plain:
    create a project: POST /projects
    scan an image: POST /projects/*/repositories/*/artifacts/*/scan
    change a user's password: PUT /users/*/password
    delete a robot account: DELETE /robots/*
  worded:
    does api:2.1 have any critical CVEs?: GET /projects/*/repositories/*/artifacts/*/additions/vulnerabilities
    our CI needs its own credentials to push: POST /robots
    promote this image from staging to prod: POST /projects/*/repositories/*/artifacts
    only keep the ten newest builds of each image: POST /retentions
    nobody should be able to overwrite a release tag: POST /projects/*/immutabletagrules
    let Ana push to the payments project: POST /projects/*/members
    who deleted that image last night?: GET /audit-logs, GET /auditlog-exts, GET /projects/*/auditlog-exts, GET /projects/*/logs
    the data team hit their storage limit, raise it to 500 GB: PUT /quotas/*
    which versions of the frontend image do we have?: GET /projects/*/repositories/*/artifacts
    pulls keep timing out, is everything up?: GET /health
    that CVE is a false positive, ignore it everywhere: PUT /system/CVEAllowlist
    call our deploy service whenever a new image is pushed: POST /projects/*/webhook/policies
meilisearch:
  plain:
    show the stop words: GET /indexes/*/settings/stop-words
    reset the ranking rules: DELETE /indexes/*/settings/ranking-rules
    take a snapshot: POST /snapshots
  worded:
    find movies about time travel: POST /indexes/*/search, GET /indexes/*/search
    load these 2,000 products into the catalog: POST /indexes/*/documents, PUT /indexes/*/documents
    people who type couch should get sofas too: PUT /indexes/*/settings/synonyms
    shoppers want to order results by price: PUT /indexes/*/settings/sortable-attributes
    part numbers are matching ones that are a letter off, make them exact: PATCH /indexes/*/settings/typo-tolerance
    the cost field is showing up in results and it shouldn't: PUT /indexes/*/settings/displayed-attributes
    the rebuilt index is ready, put it live in place of the old one with no downtime: POST /swap-indexes
    how many records are in the books index?: GET /indexes/*/stats
    export everything before I upgrade to the new version: POST /dumps
    get rid of all the listings that expired before June: POST /indexes/*/documents/delete
    show me more like this article: POST /indexes/*/similar, GET /indexes/*/similar
    the same shirt shows up once for every colour, I only want it once: PUT /indexes/*/settings/distinct-attribute
line:
  plain:
    reply to a message: POST /v2/bot/message/reply
    list coupons: GET /v2/bot/coupon
    leave a group chat: POST /v2/bot/group/*/leave
    set the webhook URL: PUT /v2/bot/channel/webhook/endpoint
    delete a rich menu alias: DELETE /v2/bot/richmenu/alias/*
  worded:
    tell all our friends that the shop is closed on Monday: POST /v2/bot/message/broadcast
    let Yuki know her order has shipped: POST /v2/bot/message/push
    how many messages have we used up this month?: GET /v2/bot/message/quota/consumption
    save the photo that customer just sent: GET /v2/bot/message/*/content
    send the promo only to women in their twenties in Osaka: POST /v2/bot/message/narrowcast
    show that the bot is typing while it works out the answer: POST /v2/bot/chat/loading/start
    who has added our account?: GET /v2/bot/followers/ids
    everyone should see the autumn menu when they open the chat: POST /v2/bot/user/all/richmenu/*
    the bot isn't getting any events, check that our server can be reached: POST /v2/bot/channel/webhook/test
    offer 500 yen off until the end of the month: POST /v2/bot/coupon
    how big is that group?: GET /v2/bot/group/*/members/count
    send the same reminder to these 40 people: POST /v2/bot/message/multicast
    give this one customer the VIP menu: POST /v2/bot/user/*/richmenu/*
    is this person a paying member?: GET /v2/bot/membership/subscription/*
conjur:
  plain:
    get a secret's value: GET /secrets/*/*/*
    replace a policy: PUT /policies/*/policy/*
    change my password: PUT /authn/*/password
    revoke a host factory token: DELETE /host_factory_tokens/*
  worded:
    what's the password for the production database?: GET /secrets/*/*/*
    the payment gateway gave us a new key, store it: POST /secrets/*/*/*
    which account am I logged in as?: GET /whoami
    grab all five credentials the app needs in one go: GET /secrets
    put Ravi in the ops group: POST /roles/*/*/*
    Elena changed teams and shouldn't be one of the admins any more: DELETE /roles/*/*/*
    the build machine's key leaked, issue it a new one: PUT /authn/*/api_key
    my pod needs to sign in from the cluster: POST /authn-k8s/*/*/*/authenticate
    is the server up?: GET /health
    who is allowed to read this variable?: GET /resources/*/*/*
    declare two more variables without touching what's already there: POST /policies/*/policy/*
    enroll this freshly booted VM with its bootstrap token: POST /host_factories/hosts
    SSO logins keep failing, is OIDC set up properly?: GET /*/*/*/status
    here's a CSR, I need a cert for it: POST /ca/*/*/sign
