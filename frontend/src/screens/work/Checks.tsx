import type { Check, CheckResult, Document } from "../../bindings";
import { duration, moment } from "../../text/format";
import { Fact } from "../../ui/Layout";
import { Literal } from "../../ui/Literal";

export function Checks({ document: { checks, results } }: { document: Document }) {
  if (checks.length === 0) return null;
  // By command, since a check that was edited after it ran has shown nothing yet.
  const resultOf = ({ command, expect }: Check) =>
    results.find(({ check }) => check.command === command && check.expect === expect);
  const passed = checks.filter((check) => resultOf(check)?.passed).length;
  return (
    <section className="checks">
      <h3>
        Checks{" "}
        <span>
          {passed} of {checks.length} passed
        </span>
      </h3>
      {checks.map((check, index) => (
        <CheckView key={index} check={check} result={resultOf(check)} />
      ))}
    </section>
  );
}

function ending({ timed_out, exit_code, milliseconds, at }: CheckResult): string {
  const how = timed_out ? "Timed out" : exit_code === null ? "Was killed or could not start" : `Exit code ${exit_code}`;
  return `${how} after ${duration(milliseconds / 1000)}, on ${moment(at)}`;
}

function CheckView({ check: { command, prediction, expect }, result }: { check: Check; result?: CheckResult }) {
  const [text, tone] = !result ? ["Not run", ""] : result.passed ? ["Passed", "good"] : ["Failed", "bad"];
  return (
    <div className="check">
      <div className="row">
        <pre className="grow">
          <Literal text={command} />
        </pre>
        <span className={`verdict ${tone}`}>{text}</span>
      </div>
      {(result ?? prediction ?? expect) && (
        <dl className="facts">
          {prediction && <Fact name="Prediction">{prediction}</Fact>}
          {expect && (
            <Fact name="Must print">
              <code>{expect}</code>
            </Fact>
          )}
          {result && <Fact name="Observed">{ending(result)}</Fact>}
          {result?.gap && (
            <Fact name="Gap">
              <span className="text-bad">{result.gap}</span>
            </Fact>
          )}
        </dl>
      )}
      {result?.output && (
        <details open={!result.passed}>
          <summary>Output</summary>
          <pre>{result.output.trimEnd()}</pre>
        </details>
      )}
    </div>
  );
}
