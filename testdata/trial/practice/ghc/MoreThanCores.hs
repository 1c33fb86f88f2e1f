-- Healthy: twice as many busy capabilities as processors, so the machine delays each collection a little.
import GHC.Conc (getNumProcessors)
import Work

main :: IO ()
main = do
  count <- (* 2) <$> getNumProcessors
  setNumCapabilities count
  workers <- forM [1 .. count] $ \n -> start (forkOn n) (label ("shard-" ++ show n) >> crunch (16000 `div` count))
  sequence_ workers
