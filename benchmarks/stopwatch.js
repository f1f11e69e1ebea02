// Times each press of Enter until the next error is painted, and until its edit is acknowledged.
() => {
  window.stopwatch = { painted: [], stored: [] };
  const pressedAt = new Map();
  const onPress = ({ timeStamp }) => {
    const { fault } = editor.cards.current ?? {};
    pressedAt.set(fault, timeStamp);
    const afterPaint = (then) => requestAnimationFrame(() => setTimeout(then));
    const check = () => (editor.cards.current && editor.cards.current.fault !== fault ? stopwatch.painted.push(performance.now() - timeStamp) : afterPaint(check));
    afterPaint(check);
  };
  addEventListener("keydown", onPress, true);
  editor.link.addEventListener("reply", ({ detail }) => {
    for (const { fault } of detail.actions) stopwatch.stored.push(performance.now() - pressedAt.get(fault));
  });
};
