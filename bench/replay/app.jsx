import { useEffect, useState } from 'react';
import { createRoot } from 'react-dom/client';

function Board() {
  const [tasks, setTasks] = useState([]);
  const [draft, setDraft] = useState();
  useEffect(() => {
    void fetch('/tasks.json').then(async (answer) => setTasks(await answer.json()));
  }, []);
  const toggle = (task) => setTasks(tasks.map((one) => (one === task ? { ...one, done: !one.done } : one)));
  const save = () => {
    setTasks([...tasks, { name: draft }]);
    setDraft(undefined);
  };
  return (
    <main>
      <style>{'button { transition: background 150ms } button:hover { background: #cde }'}</style>
      <h1>Tasks</h1>
      <button onClick={() => setDraft('')}>Add</button>
      {draft !== undefined && (
        <div role="dialog" aria-label="New task">
          <input aria-label="Name" value={draft} onChange={(event) => setDraft(event.target.value)} />
          <button onClick={save}>Save</button>
        </div>
      )}
      <p>{tasks.filter(({ done }) => !done).length} open</p>
      <ul>
        {tasks.map((task) => (
          <li key={task.name}>
            <label>
              <input type="checkbox" checked={task.done ?? false} onChange={() => toggle(task)} /> {task.name}
            </label>
          </li>
        ))}
      </ul>
    </main>
  );
}

createRoot(document.body.appendChild(document.createElement('div'))).render(<Board />);
