import { useQuery } from "@tanstack/react-query";

import { messageOf } from "../../engine/commands";
import { callQuery, LIVE } from "../../engine/queries";
import { useCheckout } from "../../shell/checkout";
import { calendarDate, label } from "../../text/format";
import { Fact } from "../../ui/Layout";
import { PageText } from "../../ui/PageText";
import { ErrorNote, Loaded } from "../../ui/States";
import { Checks } from "./Checks";
import { DocumentActions } from "./DocumentActions";
import { DocumentLinks, StatusMark } from "./Marks";

const TITLE_LINE = /^\s*# .*/;

export function DocumentDetail({ project, id }: { project: string; id: string }) {
  const query = useQuery({ ...callQuery("documents.get", { id }, project, useCheckout()), ...LIVE });
  return (
    <Loaded query={query}>
      {(document) => {
        const links = Object.entries({
          Plan: document.plan ? [document.plan] : [],
          Tickets: document.tickets,
          Related: document.related,
        }).filter(([, ids]) => ids.length > 0);
        return (
          <>
            <ErrorNote error={query.error && `This is how it last read. ${messageOf(query.error)}`} />
            <header>
              <div className="row">
                <StatusMark status={document.status} />
                <span className="muted">
                  {label(document.kind)} <code>{document.id}</code>
                  {document.created && ` · ${calendarDate(document.created)}`}
                </span>
              </div>
              <h2 className="headline">{document.title}</h2>
            </header>
            <DocumentActions project={project} document={document} />
            <Checks document={document} />
            <section>
              <h3>Document</h3>
              <dl className="facts">
                {links.map(([name, ids]) => (
                  <Fact key={name} name={name}>
                    <DocumentLinks ids={ids} />
                  </Fact>
                ))}
                <Fact name="File">
                  <code>{document.path}</code>
                </Fact>
              </dl>
            </section>
            <PageText markdown={document.markdown.replace(TITLE_LINE, "")} />
          </>
        );
      }}
    </Loaded>
  );
}
