interface Props {
  label: string;
}

export const Checkout: React.FC<Props> = ({ label }) => {
  const [busy, setBusy] = useState(() => false);
  const onClick = () => setBusy(true);
  return <button onClick={onClick}>{label}</button>;
};

export default function () {
  return <Checkout label="Pay" />;
}
