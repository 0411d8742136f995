interface Props {  // <- def interface Props +2
  label: string;  // <- def field Props.label
}

export const Checkout: React.FC<Props> = ({ label }) => {  // <- def function Checkout +4
  const [busy, setBusy] = useState(() => false);
  const onClick = () => setBusy(true);  // <- def function Checkout.onClick
  return <button onClick={onClick}>{label}</button>;
};

export default function () {  // <- def function default +2
  return <Checkout label="Pay" />;
}
