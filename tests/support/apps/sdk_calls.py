"""What each tool does, said through its vendor's SDK. It runs in the SDKs' own environment.

It reads {app, url, calls} and sends `GET /next/SLUG` before each call, so that the recorder can tell them apart.
"""

# ruff: noqa: E731

import inspect
import json
import sys
import traceback
import urllib.request
from datetime import date
from types import SimpleNamespace


def pick(a, names="", **renamed):
    return {name: getattr(a, name) for name in names.split()} | {
        wire: getattr(a, name) for wire, name in renamed.items()
    }


def gitlab(url):
    from gitlab import Gitlab

    gl = Gitlab(url, oauth_token="key")
    project = lambda a: gl.projects.get(a.project, lazy=True)
    notes = lambda a: getattr(project(a), a.kind.replace("_", "")).get(a.iid, lazy=True).notes
    request = lambda a: project(a).mergerequests.get(a.iid, lazy=True)
    page = lambda a: pick(a, "page", per_page="limit")
    return {
        "GET_CURRENT_USER": lambda a: gl.auth(),
        "SEARCH_USERS": lambda a: gl.users.list(search=a.query, **page(a)),
        "LIST_PROJECTS": lambda a: gl.projects.list(
            membership=True, simple=True, order_by="last_activity_at", search=a.query, **page(a)
        ),
        "LIST_ISSUES": lambda a: project(a).issues.list(
            state=a.state, search=a.query, labels=[a.labels], assignee_username=a.assignee, **page(a)
        ),
        "GET_ISSUE": lambda a: project(a).issues.get(a.iid),
        "CREATE_ISSUE": lambda a: project(a).issues.create(pick(a, "title description labels assignee_ids")),
        "UPDATE_ISSUE": lambda a: project(a).issues.update(
            a.iid, pick(a, "title description state_event add_labels remove_labels assignee_ids")
        ),
        "LIST_COMMENTS": lambda a: notes(a).list(sort="asc", **page(a)),
        "ADD_COMMENT": lambda a: notes(a).create({"body": a.body}),
        "LIST_MERGE_REQUESTS": lambda a: project(a).mergerequests.list(
            state=a.state, search=a.query, **page(a)
        ),
        "GET_MERGE_REQUEST": lambda a: project(a).mergerequests.get(a.iid),
        "GET_MERGE_REQUEST_DIFF": lambda a: request(a).changes(),
        "CREATE_MERGE_REQUEST": lambda a: project(a).mergerequests.create(
            pick(a, "title source_branch target_branch description")
        ),
        "LIST_FILES": lambda a: project(a).repository_tree(a.path, a.ref, page=a.page, per_page=100),
        "APPROVE_MERGE_REQUEST": lambda a: request(a).approve(),
        "ACCEPT_MERGE_REQUEST": lambda a: request(a).merge(squash=a.squash),
        "GET_FILE": lambda a: project(a).files.get(a.path, ref=a.ref),
        "WRITE_FILE": lambda a: project(a).commits.create(
            pick(a, "branch", commit_message="message")
            | {"actions": [pick(a, "action content", file_path="path")]}
        ),
        "LIST_COMMITS": lambda a: project(a).commits.list(
            query_parameters=pick(a, "path since", ref_name="ref") | page(a)
        ),
        "CREATE_BRANCH": lambda a: project(a).branches.create(pick(a, "branch ref")),
        "LIST_PIPELINES": lambda a: project(a).pipelines.list(ref=a.ref, status=a.status, **page(a)),
        "LIST_PIPELINE_JOBS": lambda a: (
            project(a).pipelines.get(a.pipeline_id, lazy=True).jobs.list(**page(a))
        ),
        "GET_JOB_LOG": lambda a: project(a).jobs.get(a.job_id, lazy=True).trace(),
        "CREATE_WEBHOOK": lambda a: project(a).hooks.create(
            pick(a, "url", token="secret")
            | {
                "issues_events": True,
                "push_events": False,
                "merge_requests_events": False,
                "note_events": False,
                "pipeline_events": False,
            }
        ),
        "DELETE_WEBHOOK": lambda a: project(a).hooks.delete(a.hook_id),
    }


def jira(url):
    from jira import JIRA
    from jira.resources import Issue

    j = JIRA(url, get_server_info=False, max_retries=0)
    j.deploymentType, j._version, j._fields_cache_value = "Cloud", (1001, 0, 0), {"summary": "summary"}
    j._get_user_id = lambda user: user  # it would search for the user first
    listed = "summary,status,issuetype,priority,assignee,updated"
    fields = lambda a: (
        a.fields
        | pick(a, "summary description labels", duedate="due_date")
        | {"priority": {"name": a.priority}}
    )
    issue = lambda a: Issue(j._options, j._session, {"self": j._get_url(f"issue/{a.key}"), "fields": {}})
    j.issue_link_types = list
    return {
        "GET_CURRENT_USER": lambda a: j.myself(),
        "SEARCH_ISSUES": lambda a: j.enhanced_search_issues(
            a.jql, a.cursor, a.limit, listed, json_result=True
        ),
        "GET_ISSUE": lambda a: j.issue(
            a.key, fields=f"{listed},description,reporter,labels,duedate,parent,subtasks,issuelinks"
        ),
        "CREATE_ISSUE": lambda a: j.create_issue(
            fields(a)
            | {
                "project": {"key": a.project},
                "issuetype": {"name": a.issue_type},
                "parent": {"key": a.parent},
            },
            prefetch=False,
        ),
        "UPDATE_ISSUE": lambda a: issue(a).update(fields(a)),
        "LIST_TRANSITIONS": lambda a: j.transitions(a.key),
        "TRANSITION_ISSUE": lambda a: j.transition_issue(a.key, a.transition_id),
        "ASSIGN_ISSUE": lambda a: j.assign_issue(a.key, a.user_id),
        "LIST_COMMENTS": lambda a: j.comments(a.key, start_at=a.offset, max_results=a.limit),
        "ADD_COMMENT": lambda a: j.add_comment(a.key, a.body),
        "LOG_WORK": lambda a: j.add_worklog(a.key, timeSpent=a.time_spent, comment=a.comment),
        "LINK_ISSUES": lambda a: j.create_issue_link(a.link_type, a.key, a.other_key),
        "LIST_PROJECTS": lambda a: j.projects(),
        "GET_PROJECT": lambda a: j.project(a.project),
        "LIST_FIELDS": lambda a: j.fields(),
        "SEARCH_USERS": lambda a: j.search_users(query=a.query, maxResults=a.limit),
    }


def asana(url):
    import asana

    settings = asana.Configuration()
    settings.host, settings.access_token, settings.return_page_iterator = f"{url}/api/1.0", "key", False
    client = asana.ApiClient(settings)

    def call(api, name, *given, **options):
        """The SDK sends any option, so each is looked up in its documentation."""
        method = getattr(getattr(asana, f"{api}Api")(client), name)
        assert all(f" {option}:" in method.__doc__ for option in options), options
        return method(*given, *[options] * ("opts" in inspect.signature(method).parameters))

    page = lambda a: pick(a, "limit", offset="cursor")
    listed = lambda a: (
        page(a) | {"opt_fields": "name,completed,due_on,assignee.name,modified_at,permalink_url"}
    )
    task = lambda a, **more: {"data": pick(a, "name notes assignee due_on") | more}
    return {
        "GET_CURRENT_USER": lambda a: call("Users", "get_user", "me"),
        "SEARCH": lambda a: call(
            "Typeahead", "typeahead_for_workspace", a.workspace_id, a.kind, query=a.query, count=a.limit
        ),
        "LIST_PROJECTS": lambda a: call(
            "Projects", "get_projects", workspace=a.workspace_id, archived=False, **page(a)
        ),
        "CREATE_PROJECT": lambda a: call(
            "Projects",
            "create_project",
            {"data": pick(a, "name notes", workspace="workspace_id", team="team_id")},
        ),
        "LIST_SECTIONS": lambda a: call("Sections", "get_sections_for_project", a.project_id),
        "LIST_TASKS": lambda a: call(
            "Tasks", "get_tasks_for_project", a.project_id, completed_since=a.completed_since, **listed(a)
        ),
        "LIST_ASSIGNED_TASKS": lambda a: call(
            "Tasks", "get_tasks", **pick(a, "assignee completed_since", workspace="workspace_id"), **listed(a)
        ),
        "GET_TASK": lambda a: call("Tasks", "get_task", a.task_id),
        "CREATE_TASK": lambda a: call(
            "Tasks", "create_task", task(a, projects=[a.project_id], workspace=a.workspace_id)
        ),
        "UPDATE_TASK": lambda a: call("Tasks", "update_task", task(a, completed=a.completed), a.task_id),
        "DELETE_TASK": lambda a: call("Tasks", "delete_task", a.task_id),
        "LIST_SUBTASKS": lambda a: call("Tasks", "get_subtasks_for_task", a.task_id, **listed(a)),
        "CREATE_SUBTASK": lambda a: call("Tasks", "create_subtask_for_task", task(a), a.task_id),
        "MOVE_TASK": lambda a: asana.SectionsApi(client).add_task_for_section(
            a.section_id, {"body": {"data": {"task": a.task_id}}}
        ),
        "LIST_COMMENTS": lambda a: call("Stories", "get_stories_for_task", a.task_id, **page(a)),
        "ADD_COMMENT": lambda a: call(
            "Stories", "create_story_for_task", {"data": {"text": a.text}}, a.task_id
        ),
    }


def slack(url):
    from slack_sdk import WebClient

    def call(name, /, **given):
        """The SDK sends any keyword, so each is looked up in its signature."""
        method = getattr(WebClient("key", base_url=f"{url}/api/"), name)
        assert given.keys() <= inspect.signature(method).parameters.keys(), given
        return method(**given)

    def same(name, **constants):
        return lambda a: call(name, **vars(a), **constants)

    return {
        "GET_CURRENT_USER": same("auth_test"),
        "SEND_MESSAGE": same("chat_postMessage"),
        "SCHEDULE_MESSAGE": same("chat_scheduleMessage"),
        "UPDATE_MESSAGE": same("chat_update"),
        "DELETE_MESSAGE": same("chat_delete"),
        "LIST_MESSAGES": same("conversations_history"),
        "GET_THREAD": same("conversations_replies"),
        "SEARCH_MESSAGES": lambda a: call("search_messages", **pick(a, "query page", count="limit")),
        "ADD_REACTION": lambda a: call("reactions_add", channel=a.channel, timestamp=a.ts, name=a.emoji),
        "LIST_CHANNELS": same(
            "conversations_list",
            types=["public_channel", "private_channel"],
            exclude_archived=True,
            limit=200,
        ),
        "CREATE_CHANNEL": same("conversations_create"),
        "INVITE_TO_CHANNEL": same("conversations_invite"),
        "SET_CHANNEL_TOPIC": same("conversations_setTopic"),
        "JOIN_CHANNEL": same("conversations_join"),
        "OPEN_DIRECT_CHANNEL": same("conversations_open"),
        "LIST_USERS": same("users_list", limit=200),
        "FIND_USER_BY_EMAIL": same("users_lookupByEmail"),
        "GET_USER": same("users_info"),
    }


def twilio(url):
    from twilio.rest import Client
    from twilio.twiml.voice_response import VoiceResponse

    c = Client("AC01", "key")
    c.api.base_url = url
    ends = lambda a: pick(a, "to", from_="from")
    page = lambda a: pick(a, page_size="limit", page_token="cursor")

    def spoken(text):
        (response := VoiceResponse()).say(text)
        return response.to_xml(xml_declaration=False)

    return {
        "SEND_SMS": lambda a: c.messages.create(**ends(a), body=a.body, media_url=[a.media_url]),
        "SEND_WHATSAPP_MESSAGE": lambda a: c.messages.create(
            **{end: f"whatsapp:{number}" for end, number in ends(a).items()},
            body=a.body,
            media_url=[a.media_url],
        ),
        "LIST_MESSAGES": lambda a: c.messages.page(**ends(a), **page(a)),
        "GET_MESSAGE": lambda a: c.messages(a.message_id).fetch(),
        "DELETE_MESSAGE": lambda a: c.messages(a.message_id).delete(),
        "MAKE_CALL": lambda a: c.calls.create(**ends(a), twiml=spoken(a.say)),
        "LIST_CALLS": lambda a: c.calls.page(**ends(a), status=a.status, **page(a)),
        "GET_CALL": lambda a: c.calls(a.call_id).fetch(),
        "END_CALL": lambda a: c.calls(a.call_id).update(status="completed"),
        "LIST_PHONE_NUMBERS": lambda a: c.incoming_phone_numbers.page(**page(a)),
        "SEARCH_AVAILABLE_NUMBERS": lambda a: c.available_phone_numbers(a.country).local.page(
            area_code=a.area_code, page_size=a.limit
        ),
        "GET_BALANCE": lambda a: c.balance.fetch(),
        "GET_USAGE": lambda a: c.usage.records.page(
            a.category, date.fromisoformat(a.start_date), date.fromisoformat(a.end_date)
        ),
    }


def outlook(url):
    import asyncio
    from importlib import import_module

    from kiota_abstractions.authentication import AnonymousAuthenticationProvider
    from kiota_abstractions.base_request_configuration import RequestConfiguration
    from msgraph import GraphRequestAdapter, GraphServiceClient

    adapter = GraphRequestAdapter(AnonymousAuthenticationProvider())
    adapter.base_url = f"{url}/v1.0"
    me, run = GraphServiceClient(request_adapter=adapter).me, asyncio.new_event_loop().run_until_complete

    def made(module, **fields):
        name = module.rpartition(".")[2].title().replace("_", "")
        return getattr(import_module(f"msgraph.generated.{module}"), name)(**fields)

    def model(name, /, **fields):
        return made(f"models.{name}", **fields)

    def get(builder, **query):
        kind = getattr(builder, f"{type(builder).__name__}GetQueryParameters")
        return run(builder.get(RequestConfiguration(query_parameters=kind(**query))))

    def post(builder, **fields):
        package, _, module = type(builder).__module__.removeprefix("msgraph.generated.").rpartition(".")
        return run(
            builder.post(
                made(f"{package}.{module.replace('request_builder', 'post_request_body')}", **fields)
            )
        )

    def people(addresses, kind="recipient", **more):
        addresses = [addresses] if isinstance(addresses, str) else addresses
        return [model(kind, email_address=model("email_address", address=each), **more) for each in addresses]

    def message(a):
        recipients = {f"{kind}_recipients": people(getattr(a, kind)) for kind in ("to", "cc", "bcc")}
        body = model("item_body", content_type=model("body_type", value="html"), content=a.body)
        return model("message", subject=a.subject, body=body, **recipients)

    def moment(a, end):
        return model("date_time_time_zone", date_time=getattr(a, end), time_zone=a.time_zone)

    def event(a):
        times = {end: moment(a, end) for end in ("start", "end")}
        body = model("item_body", content_type=model("body_type", value="text"), content=a.description)
        guests = people(a.attendees, "attendee", type=model("attendee_type", value="required"))
        place = model("location", display_name=a.location)
        return model(
            "event",
            subject=a.title,
            body=body,
            attendees=guests,
            location=place,
            is_online_meeting=a.online,
            **times,
        )

    mail = lambda a: me.messages.by_message_id(a.message_id)
    meeting = lambda a: me.events.by_event_id(a.event_id)
    listed = ["subject", "from", "receivedDateTime", "isRead", "bodyPreview", "hasAttachments"]
    unread = "receivedDateTime ge 1900-01-01T00:00:00Z and isRead eq false"
    return {
        "GET_PROFILE": lambda a: run(me.get()),
        "LIST_EMAILS": lambda a: get(
            me.mail_folders.by_mail_folder_id(a.folder).messages,
            select=listed,
            orderby=["receivedDateTime desc"],
            filter=unread,
            top=a.limit,
            skip=a.offset,
        ),
        "SEARCH_EMAILS": lambda a: get(me.messages, select=listed, search=f'"{a.query}"', top=a.limit),
        "GET_EMAIL": lambda a: get(mail(a)),
        "SEND_EMAIL": lambda a: post(me.send_mail, message=message(a)),
        "REPLY_TO_EMAIL": lambda a: post(mail(a).reply, comment=a.comment),
        "FORWARD_EMAIL": lambda a: post(mail(a).forward, comment=a.comment, to_recipients=people(a.to)),
        "CREATE_DRAFT": lambda a: run(me.messages.post(message(a))),
        "MOVE_EMAIL": lambda a: post(mail(a).move, destination_id=a.destination),
        "MARK_EMAIL": lambda a: run(mail(a).patch(model("message", is_read=a.is_read))),
        "LIST_ATTACHMENTS": lambda a: get(mail(a).attachments, select=["name", "contentType", "size"]),
        "GET_ATTACHMENT": lambda a: get(mail(a).attachments.by_attachment_id(a.attachment_id)),
        "SEND_DRAFT": lambda a: run(mail(a).send.post()),
        "LIST_CHANGED_EVENTS": lambda a: get(
            me.events,
            select=["subject", "start", "end", "organizer", "isCancelled", "lastModifiedDateTime"],
            orderby=["lastModifiedDateTime desc"],
            top=a.limit,
            skip=a.offset,
        ),
        "GET_BUSY_TIMES": lambda a: post(
            me.calendar.get_schedule,
            schedules=a.people,
            start_time=moment(a, "start"),
            end_time=moment(a, "end"),
        ),
        "LIST_FOLDERS": lambda a: get(me.mail_folders, top=100),
        "LIST_EVENTS": lambda a: get(
            me.calendar_view,
            select=["subject", "start", "end", "location", "organizer"],
            orderby=["start/dateTime"],
            start_date_time=a.after,
            end_date_time=a.before,
            top=a.limit,
            skip=a.offset,
        ),
        "GET_EVENT": lambda a: get(meeting(a)),
        "CREATE_EVENT": lambda a: run(me.events.post(event(a))),
        "UPDATE_EVENT": lambda a: run(meeting(a).patch(event(a))),
        "DELETE_EVENT": lambda a: run(meeting(a).delete()),
        "RESPOND_TO_EVENT": lambda a: post(meeting(a).accept, comment=a.comment, send_response=True),
        "SEARCH_PEOPLE": lambda a: get(me.people, top=10, search=f'"{a.name}"'),
    }


def airtable(url):
    from pyairtable import Api

    api = Api("key", endpoint_url=url, retry_strategy=None)
    table = lambda a: api.table(a.base_id, getattr(a, "table", None) or a.table_id)
    return {
        "LIST_BASES": lambda a: next(
            api.iterate_requests("GET", api.urls.bases, params={"offset": a.cursor})
        ),
        "LIST_TABLES": lambda a: api.base(a.base_id).schema(),
        "LIST_RECORDS": lambda a: next(
            table(a).iterate(
                formula=a.formula,
                view=a.view,
                fields=a.columns,
                sort=[a.sort_by],
                page_size=a.limit,
                offset=a.cursor,
            )
        ),
        "GET_RECORD": lambda a: table(a).get(a.record_id),
        "CREATE_RECORD": lambda a: table(a).create(a.values, typecast=a.typecast),
        "UPDATE_RECORD": lambda a: table(a).update(a.record_id, a.values, typecast=a.typecast),
        "UPSERT_RECORDS": lambda a: table(a).batch_upsert(
            [{"fields": each} for each in a.records], a.match_on, typecast=a.typecast
        ),
        "DELETE_RECORD": lambda a: table(a).delete(a.record_id),
        "LIST_COMMENTS": lambda a: next(
            api.iterate_requests(
                "GET", table(a).urls.record_comments(a.record_id), params={"offset": a.cursor}
            )
        ),
        "ADD_COMMENT": lambda a: table(a).add_comment(a.record_id, a.text),
        "CREATE_TABLE": lambda a: api.base(a.base_id).create_table(a.name, a.fields),
        "CREATE_FIELD": lambda a: table(a).create_field(a.name, a.field_type, options=a.options),
    }


def hubspot(url):
    from hubspot import HubSpot
    from hubspot.crm import objects as o

    crm = HubSpot(access_token="key", host=url).crm
    basic, links = crm.objects.basic_api, crm.associations.v4.basic_api
    kinds = {
        ("CONTACT", "contacts"): (
            "email firstname lastname phone company jobtitle lifecyclestage",
            {"email": "email", "firstname": "first_name", "lastname": "last_name", "phone": "phone"},
        ),
        ("COMPANY", "companies"): (
            "name domain industry city country",
            {"name": "name", "domain": "domain", "phone": "phone"},
        ),
        ("DEAL", "deals"): (
            "dealname amount dealstage pipeline closedate",
            {
                "dealname": "name",
                "dealstage": "stage",
                "amount": "amount",
                "pipeline": "pipeline",
                "closedate": "close_date",
            },
        ),
    }

    def of_kind(one, kind, shown, names):
        values = lambda a: a.values | pick(a, **names, hubspot_owner_id="owner_id")
        order = [{"propertyName": "createdate", "direction": "DESCENDING"}]
        search = lambda a: o.PublicObjectSearchRequest(
            query=a.query,
            limit=a.limit,
            after=a.cursor,
            sorts=order,
            properties=[*shown.split(), "hubspot_owner_id"],
            filter_groups=[o.FilterGroup(a.filters)],
        )
        return {
            f"SEARCH_{kind.upper()}": lambda a: crm.objects.search_api.do_search(kind, search(a)),
            f"CREATE_{one}": lambda a: basic.create(
                kind, o.SimplePublicObjectInputForCreate(properties=values(a))
            ),
            f"UPDATE_{one}": lambda a: basic.update(
                kind, a.id, o.SimplePublicObjectInput(properties=values(a))
            ),
        }

    def note(a):
        link = o.PublicAssociationsForObject(
            to=o.PublicObjectId(a.id), types=[o.AssociationSpec("HUBSPOT_DEFINED", 202)]
        )
        return o.SimplePublicObjectInputForCreate(
            associations=[link], properties={"hs_note_body": a.text, "hs_timestamp": a.time}
        )

    def notes_of(a):
        return o.PublicObjectSearchRequest(
            filter_groups=[
                o.FilterGroup([o.Filter(property_name="associations.contact", operator="EQ", value=a.id)])
            ],
            properties=["hs_note_body"],
            sorts=[{"propertyName": "hs_timestamp", "direction": "DESCENDING"}],
            limit=a.limit,
            after=a.cursor,
        )

    return {slug: call for key, each in kinds.items() for slug, call in of_kind(*key, *each).items()} | {
        "GET_RECORD": lambda a: basic.get_by_id(a.kind, a.id, properties=a.names),
        "ARCHIVE_RECORD": lambda a: basic.archive(a.kind, a.id),
        "ADD_NOTE": lambda a: basic.create("notes", note(a)),
        "LIST_NOTES": lambda a: crm.objects.search_api.do_search("notes", notes_of(a)),
        "ASSOCIATE_RECORDS": lambda a: links.create_default(a.kind, a.id, a.to_kind, a.to_id),
        "LIST_ASSOCIATIONS": lambda a: links.get_page(a.kind, a.id, a.to_kind, after=a.cursor),
        "LIST_PIPELINES": lambda a: crm.pipelines.pipelines_api.get_all("deals"),
        "LIST_OWNERS": lambda a: crm.owners.owners_api.get_page(email=a.email, after=a.cursor),
        "LIST_PROPERTIES": lambda a: crm.properties.core_api.get_all(a.kind),
    }


def salesforce(url):
    import requests
    from simple_salesforce import Salesforce, format_soql

    class Plain(requests.Session):
        def request(self, method, address, **more):
            return super().request(method, address.replace("https://", "http://"), **more)

    sf = Salesforce(instance=url.removeprefix("http://"), session_id="key", version="62.0", session=Plain())
    create = lambda kind, **names: lambda a: getattr(sf, kind).create(a.values | pick(a, **names))
    person = {"LastName": "last_name", "FirstName": "first_name", "Email": "email", "Phone": "phone"}
    found = (
        "Account(Id, Name), Contact(Id, Name, Email), Lead(Id, Name, Email), "
        "Opportunity(Id, Name), Case(Id, Subject)"
    )
    deals = (
        "SELECT Id, Name, StageName, Amount, CloseDate, Account.Name FROM Opportunity "
        "WHERE IsClosed = false AND AccountId = {} ORDER BY CloseDate LIMIT {}"
    )
    return {
        "QUERY": lambda a: sf.query(a.soql),
        "QUERY_NEXT_PAGE": lambda a: sf.query_more(a.cursor),
        "SEARCH_RECORDS": lambda a: sf.search(f"FIND {{{a.text}}} IN ALL FIELDS RETURNING {found} LIMIT 50"),
        "LIST_OPEN_OPPORTUNITIES": lambda a: sf.query(format_soql(deals, a.account_id, a.limit)),
        "GET_RECORD": lambda a: getattr(sf, a.object).get(a.id),
        "CREATE_RECORD": lambda a: getattr(sf, a.object).create(a.values),
        "UPDATE_RECORD": lambda a: getattr(sf, a.object).update(a.id, a.values),
        "DELETE_RECORD": lambda a: getattr(sf, a.object).delete(a.id),
        "CREATE_LEAD": create("Lead", **person, Company="company"),
        "CREATE_CONTACT": create("Contact", **person, AccountId="account_id"),
        "CREATE_OPPORTUNITY": create(
            "Opportunity",
            Name="name",
            StageName="stage",
            CloseDate="close_date",
            Amount="amount",
            AccountId="account_id",
        ),
        "CREATE_CASE": create(
            "Case",
            Subject="subject",
            Description="description",
            Priority="priority",
            ContactId="contact_id",
            AccountId="account_id",
        ),
        "CREATE_TASK": create(
            "Task",
            Subject="subject",
            Description="description",
            ActivityDate="due_date",
            WhoId="person_id",
            WhatId="related_id",
        ),
        "LIST_OBJECTS": lambda a: sf.describe(),
        "DESCRIBE_OBJECT": lambda a: getattr(sf, a.object).describe(),
    }


def zendesk(url):
    import os

    os.environ |= {"ZENPY_FORCE_NETLOC": url.removeprefix("http://"), "ZENPY_FORCE_SCHEME": "http"}
    from zenpy import Zenpy
    from zenpy.lib.api_objects import Comment, Ticket, User

    z = Zenpy(subdomain="acme", oauth_token="key", disable_cache=True)
    update = lambda a, **fields: z.tickets.update(Ticket(id=a.ticket_id, **fields))
    page = lambda a: {"cursor_pagination": a.limit, "page[after]": a.cursor}
    return {
        "GET_CURRENT_USER": lambda a: z.users.me(),
        "SEARCH_TICKETS": lambda a: z.search(a.query, type="ticket", sort_by="created_at", sort_order="desc"),
        "GET_TICKET": lambda a: z.tickets(id=a.ticket_id),
        "LIST_COMMENTS": lambda a: z.tickets._query_zendesk(
            z.tickets.endpoint.comments, "comment", id=a.ticket_id, **page(a)
        ),
        "CREATE_TICKET": lambda a: z.tickets.create(
            Ticket(
                **pick(a, "subject priority assignee_id group_id tags"),
                comment=Comment(body=a.body),
                requester=User(email=a.requester_email, name=a.requester_name),
            )
        ),
        "REPLY_TO_TICKET": lambda a: update(a, status=a.status, comment=Comment(body=a.body, public=True)),
        "ADD_INTERNAL_NOTE": lambda a: update(a, comment=Comment(body=a.body, public=False)),
        "UPDATE_TICKET": lambda a: update(a, **pick(a, "status priority assignee_id group_id subject")),
        "ADD_TAGS": lambda a: z.tickets.add_tags(a.ticket_id, a.tags),
        "SEARCH_USERS": lambda a: z.users.search(query=a.query),
        "GET_USER": lambda a: z.users(id=a.user_id),
        "CREATE_USER": lambda a: z.users.create(User(name=a.name, email=a.email)),
        "SEARCH_ORGANIZATIONS": lambda a: z.search(a.query, type="organization"),
        "LIST_GROUPS": lambda a: z.groups(**page(a)),
        "SEARCH_ARTICLES": lambda a: z.help_center.articles.search(query=a.query, per_page=5, page=a.page),
    }


def only_loopback(event, arguments):
    if event not in ("socket.getaddrinfo", "socket.connect"):
        return
    host = arguments[1][0] if event == "socket.connect" else arguments[0]
    if host not in (None, "127.0.0.1", b"127.0.0.1"):
        raise PermissionError(f"the SDK wanted to reach {host}")


if __name__ == "__main__":
    sys.addaudithook(only_loopback)
    asked, errors = json.load(sys.stdin), {}
    calls = globals()[asked["app"]](asked["url"])
    for slug, arguments in asked["calls"].items():
        urllib.request.urlopen(f"{asked['url']}/next/{slug}").close()
        try:
            calls[slug.removeprefix(f"{asked['app'].upper()}_")](SimpleNamespace(**arguments))
        except Exception:  # most cannot read the empty reply, but by then they have sent the request
            errors[slug] = traceback.format_exc(-2)
    print(json.dumps(errors))
