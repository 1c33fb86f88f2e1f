-- Planted: between an idle head and tail, one thread reads a slow child's pipe while it holds an STM lock.
import Control.Concurrent.STM
import System.Process (readProcess)
import Work

main :: IO ()
main = do
  token <- newTMVarIO "old"
  sleep 1200
  renewed <- start forkIO $ do
    label "token-renewal"
    sleep 400
    _ <- atomically (takeTMVar token)
    fresh <- readProcess "sh" ["-c", "sleep 0.9; echo new"] ""
    atomically (putTMVar token fresh)
  calls <- forM [1 .. 90] $ \n -> do
    sleep 20
    start forkIO $ do
      label ("call " ++ show n)
      request "call" n (atomically (readTMVar token) >> crunch 50)
  sequence_ (renewed : calls)
  sleep 1200
